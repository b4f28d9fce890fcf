#include "support/model/random_documents.hpp"

#include <fmt/format.h>

#include "support/model/random_scalars.hpp"
#include "support/model/text.hpp"

namespace millrace::model {
namespace {

constexpr std::size_t never = ~std::size_t{0};

struct FieldPlan {
  std::string path;
  ScalarMaker make;
  std::size_t present_odds = 1;
  std::size_t irregular_odds = never;  ///< Of an array, a null or an empty container in place of a scalar.
  std::size_t first_position = 0;      ///< It appears only from this document on.
};

std::vector<FieldPlan> random_schema(Dice& dice, std::size_t document_count) {
  std::vector<FieldPlan> schema;
  const auto random_messages = dice.one_in(4) ? random_stories : random_log_lines;
  for (const std::string_view name : field_names) {
    const auto maker = name == time_field      ? random_dates
                       : name == integer_field ? random_small_integers
                       : name == "message"     ? random_messages
                                               : random_scalars;
    if (name == time_field || !dice.one_in(3)) {
      schema.push_back({std::string(name), maker(dice), dice.one_of<std::size_t>({1, 1, 1, 1, 2, 10, 300}),
                        dice.one_of<std::size_t>({never, never, 3, 100}),
                        dice.one_in(6) ? dice.below(document_count) : 0});
    }
  }
  return schema;
}

/// Gives the JSON of a field's value, and records the scalars in it.
std::string random_value(Dice& dice, const FieldPlan& plan, std::vector<Field>& fields) {
  if (!dice.one_in(plan.irregular_odds)) {
    return fields.emplace_back(Field{plan.path, plan.make(dice)}).scalar.json;
  }
  if (dice.one_in(4)) {
    return dice.one_of({"null", "{}"});
  }
  std::vector<std::string> items(dice.below(4));
  for (std::string& item : items) {
    item = random_value(dice, plan, fields);
  }
  return fmt::format("[{}]", fmt::join(items, ","));
}

/// Each dot of the path either stays in a key or opens an object.
std::string random_member(Dice& dice, std::string_view path, const std::string& value) {
  const std::size_t dot = dice.one_in(2) ? path.find('.') : path.rfind('.');
  if (dot == std::string_view::npos || dice.one_in(5)) {
    return quote(path) + ":" + value;
  }
  const std::string object = "{" + random_member(dice, path.substr(dot + 1), value) + "}";
  return quote(path.substr(0, dot)) + ":" + (dice.one_in(10) ? "[" + object + "]" : object);
}

}  // namespace

std::vector<Document> random_documents(Dice& dice, std::size_t count) {
  const std::vector<FieldPlan> schema = random_schema(dice, count);
  const auto own_id_odds = dice.one_of<std::size_t>({never, never, 1, 10});
  const auto reorder_odds = dice.one_of<std::size_t>({never, 1, 20});
  std::vector<Document> documents(count);
  for (std::size_t position = 0; position < count; ++position) {
    Document& document = documents[position];
    std::vector<std::string> members;
    for (const FieldPlan& plan : schema) {
      if (position >= plan.first_position && dice.one_in(plan.present_odds)) {
        members.push_back(random_member(dice, plan.path, random_value(dice, plan, document.fields)));
      }
    }
    if (dice.one_in(reorder_odds)) {
      dice.shuffle(members);
    }
    document.json = fmt::format("{{{}}}", fmt::join(members, ","));
    document.own_id = dice.one_in(own_id_odds) ? fmt::format("own-{}", position) : "";
  }
  return documents;
}

}  // namespace millrace::model
