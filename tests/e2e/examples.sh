# shellcheck shell=bash
# What test_docs.py puts before the examples of a page, so that they can run one after another, and fail aloud.
set -euo pipefail

program=${1:?} checkout=${2:?}

node=

stop_node() {
  if [[ -n $node ]]; then
    kill "$node"
    wait "$node"
    node=
  fi
}

# A reader would leave this command running in a terminal of its own, and stop it before starting the next.
serve() {
  stop_node
  : >node.log
  "$@" 2>node.log &
  node=$!
  for _ in {1..1200}; do
    if grep --quiet 'node ready' node.log; then
      return
    fi
    kill -0 "$node" || break
    sleep 0.1
  done
  cat node.log >&2
  return 1
}

# A reader would end this command with Ctrl-C.
watch_briefly() {
  timeout 2 "$@" || (($? == 124))
}

millrace() {
  case $1 in
    run) serve "$program" "$@" ;;
    tail) watch_briefly "$program" "$@" ;;
    *) "$program" "$@" ;;
  esac
}

build/millrace() { millrace "$@"; }
scripts/run() { serve "$checkout/scripts/run" "$@"; }

curl() {
  if [[ $* == */tail* ]]; then
    watch_briefly curl --silent --show-error --fail-with-body "$@"
  else
    command curl --silent --show-error --fail-with-body "$@"
  fi
}

start_with_logs() {
  millrace run
  curl "$MILLRACE_ENDPOINT/api/v1/logs/ingest?commit=force" --output /dev/null \
    --data '{"@timestamp": "2026-03-01T12:00:00Z", "level": "error", "user": "ann", "message": "Disk 3 is full"}'
}
