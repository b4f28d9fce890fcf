#include "query/aggregation/script.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "splitindex/document/value.hpp"

namespace millrace::query {
namespace {

using Values = std::span<const double>;

struct Expression {
  Script run;
  bool is_integer = false;  ///< Painless divides two integers as integers.
};

struct Operator {
  std::string_view symbol;
  int precedence = 0;
  double (*apply)(double, double);
};

// Of two symbols that start alike, the longer comes first.
constexpr auto operators = std::to_array<Operator>({
    {"||", 1, [](double left, double right) -> double { return left != 0 || right != 0; }},
    {"&&", 2, [](double left, double right) -> double { return left != 0 && right != 0; }},
    {"==", 3, [](double left, double right) -> double { return left == right; }},
    {"!=", 3, [](double left, double right) -> double { return left != right; }},
    {"<=", 4, [](double left, double right) -> double { return left <= right; }},
    {">=", 4, [](double left, double right) -> double { return left >= right; }},
    {"<", 4, [](double left, double right) -> double { return left < right; }},
    {">", 4, [](double left, double right) -> double { return left > right; }},
    {"+", 5, [](double left, double right) { return left + right; }},
    {"-", 5, [](double left, double right) { return left - right; }},
    {"*", 6, [](double left, double right) { return left * right; }},
    {"/", 6, [](double left, double right) { return left / right; }},
    {"%", 6, [](double left, double right) { return std::fmod(left, right); }},
});
constexpr int unary_precedence = 7;

struct Function {
  std::string_view name;
  double (*of_one)(double) = nullptr;
  double (*of_two)(double, double) = nullptr;
};

constexpr auto functions = std::to_array<Function>({
    {"Math.abs", [](double value) { return std::abs(value); }},
    {"Math.ceil", [](double value) { return std::ceil(value); }},
    {"Math.exp", [](double value) { return std::exp(value); }},
    {"Math.floor", [](double value) { return std::floor(value); }},
    {"Math.log", [](double value) { return std::log(value); }},
    {"Math.log10", [](double value) { return std::log10(value); }},
    {"Math.round", [](double value) { return std::floor(value + 0.5); }},
    {"Math.sqrt", [](double value) { return std::sqrt(value); }},
    {"Math.max", nullptr, [](double left, double right) { return std::isnan(right) ? right : std::max(left, right); }},
    {"Math.min", nullptr, [](double left, double right) { return std::isnan(right) ? right : std::min(left, right); }},
    {"Math.pow", nullptr, [](double left, double right) { return std::pow(left, right); }},
});

Script combine(double (*apply)(double), Script operand) {
  return [apply, operand = std::move(operand)](Values values) { return apply(operand(values)); };
}

Script combine(double (*apply)(double, double), Script left, Script right) {
  return [apply, left = std::move(left), right = std::move(right)](Values values) {
    return apply(left(values), right(values));
  };
}

class Compiler {
 public:
  Compiler(std::string_view source, std::span<const std::string> variables) : rest_(source), variables_(variables) {}

  Result<Script> compile() {
    skip("return ");
    Expression whole = TRY(conditional());
    skip(";");
    if (!rest_.empty()) {
      return refuse();
    }
    return std::move(whole.run);
  }

 private:
  Result<Expression> conditional() {
    Expression test = TRY(binary(1));
    if (!skip("?")) {
      return test;
    }
    Expression yes = TRY(conditional());
    TRY(expect(":"));
    Expression no = TRY(conditional());
    return Expression{[test = std::move(test.run), yes = std::move(yes.run), no = std::move(no.run)](Values values) {
                        return test(values) != 0 ? yes(values) : no(values);
                      },
                      yes.is_integer && no.is_integer};
  }

  Result<Expression> binary(int least_precedence) {
    Expression left = TRY(operand());
    while (true) {
      const auto* next = std::ranges::find_if(operators, [&](const Operator& candidate) {
        return candidate.precedence >= least_precedence && skip(candidate.symbol);
      });
      if (next == operators.end()) {
        return left;
      }
      Expression right = TRY(binary(next->precedence + 1));
      left = {combine(next->apply, std::move(left.run), std::move(right.run)), left.is_integer && right.is_integer};
      if (left.is_integer && next->symbol == "/") {
        left.run = combine([](double value) { return std::trunc(value); }, std::move(left.run));
      }
    }
  }

  Result<Expression> operand() {
    static const RE2 number(R"((\d+(\.\d+)?([eE][-+]?\d+)?)([dDfFlL]?))");
    static const RE2 variable(R"(params(?:\.(\w+)|\[['"]([^'"]+)['"]\]))");
    static const RE2 call(R"((Math\.\w+)\s*\()");
    if (const bool minus = skip("-"); minus || skip("!")) {
      Expression inner = TRY(binary(unary_precedence));
      const auto apply =
          minus ? +[](double value) { return -value; } : +[](double value) -> double { return value == 0; };
      return Expression{combine(apply, std::move(inner.run)), inner.is_integer};
    }
    if (skip("(")) {
      Expression inner = TRY(conditional());
      return expect(")").transform([&] { return std::move(inner); });
    }
    std::array<std::string, 4> parts;
    if (consume(number, &parts[0], &parts[1], &parts[2], &parts[3])) {
      const auto value = static_cast<double>(splitindex::parse_number(parts[0]).value_or(NAN));
      const bool is_integer = (parts[1] + parts[2] + parts[3]).find_first_not_of("lL") == std::string::npos;
      return Expression{[value](Values) { return value; }, is_integer};
    }
    if (consume(variable, &parts[0], &parts[1])) {
      const auto found = std::ranges::find(variables_, parts[0] + parts[1]);
      if (found == variables_.end()) {
        return fail(ErrorKind::invalid_argument, "the script has no parameter [{}]", parts[0] + parts[1]);
      }
      return Expression{[place = found - variables_.begin()](Values values) { return values[place]; }};
    }
    return consume(call, &parts[0]) ? arguments(parts[0]) : refuse();
  }

  Result<Expression> arguments(const std::string& name) {
    const auto* function = std::ranges::find(functions, name, &Function::name);
    if (function == functions.end()) {
      return fail(ErrorKind::unsupported, "[{}] is not supported in a script", name);
    }
    Script run = TRY(conditional()).run;
    if (function->of_two != nullptr) {
      TRY(expect(","));
      run = combine(function->of_two, std::move(run), TRY(conditional()).run);
    } else {
      run = combine(function->of_one, std::move(run));
    }
    TRY(expect(")"));
    return Expression{std::move(run), name == "Math.round"};
  }

  void skip_space() { rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n"))); }

  bool skip(std::string_view symbol) {
    skip_space();
    const bool found = rest_.starts_with(symbol);
    rest_.remove_prefix(found ? symbol.size() : 0);
    skip_space();
    return found;
  }

  template <class... Parts>
  bool consume(const RE2& form, Parts*... parts) {
    re2::StringPiece rest(rest_.data(), rest_.size());
    const bool found = RE2::Consume(&rest, form, parts...);
    rest_ = {rest.data(), rest.size()};
    return found;
  }

  Result<> expect(std::string_view symbol) { return skip(symbol) ? Result<>() : refuse(); }

  [[nodiscard]] std::unexpected<Error> refuse() const {
    return fail(ErrorKind::unsupported, "a script must be one arithmetic expression; this one is not, at [{}]", rest_);
  }

  std::string_view rest_;
  std::span<const std::string> variables_;
};

}  // namespace

Result<Script> compile_script(std::string_view source, std::span<const std::string> variables) {
  if (source.size() > max_script_bytes) {
    return fail(ErrorKind::invalid_argument, "a script is longer than the limit of {} bytes", max_script_bytes);
  }
  return Compiler(source, variables).compile();
}

}  // namespace millrace::query
