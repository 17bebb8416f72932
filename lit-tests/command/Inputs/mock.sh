#!/bin/sh
# A project with one nest of two loops, whose times are made up: `mock.sh build` and `mock.sh run`.
# `-polly` takes 100 s and `interchange(2,1) jam(2)` takes 40. Recipes with `jam(4)` misbehave as $FAULT says,
# and claim to take 1 s if there is a fault.
set -eu

build() {
  if [ "${FAULT-}" = stale ] && [ -e built ]; then return; fi
  recipe=$(sed -n 's/^a.c:\(3\|f 1\): //p' "$POLLY_RS_RECIPES")
  if [ "${FAULT-}" = deaf ]; then recipe=; fi
  echo "$recipe" >built
  case ${FAULT-}:$recipe in
    *:) echo "a.c:3:3: remark: optimized loop nest [-Rpass=polly]" ;;
    *99*) echo "a.c:3:3: remark: recipe 'a.c:3' (r:2) is for the loop 'a.c:f 1', of depth 2 [-Rpass-analysis=polly-recipes]" ;;
    build:*jam?4*) echo "out of registers" && exit 1 ;;
    refuse:*jam?4*) echo "a.c:3:3: warning: loop not jammed [-Wpass-failed=polly-loop-transform]" ;;
    ignore:*jam?4*) echo "a.c:3:3: remark: optimized loop nest [-Rpass=polly]" ;;
    *) echo "a.c:3:3: remark: loop transformed [-Rpass=polly-loop-transform]" ;;
  esac
}

run() {
  read -r recipe <built
  echo "[$recipe]" >>runs
  case ${FAULT-}:$recipe in
    *: | flat:*) seconds=100 ;;
    ?*:*jam?4*) seconds=1 ;;
    *:'interchange(2,1) jam(2)') seconds=40 ;;
    *:interchange*jam*) seconds=60 ;;
    *) seconds=150 ;;
  esac
  # Luck that runs out after $LUCK runs.
  if [ "${FAULT-}" = luck ] && [ "$(grep -cxF "[$recipe]" runs)" -gt "$LUCK" ] && [ -n "$recipe" ]; then seconds=150; fi
  echo "$seconds" >"$POLLY_RS_TIME"
  case ${FAULT-}:$recipe in
    vary:*) wc -l runs ;;
    stdout:*jam?4*) echo wrong ;;
    status:*jam?4*) exit 3 ;;
    file:*jam?4*) echo wrong >result && return ;;
    nofile:*jam?4*) return ;;
    hang:*jam?4*) flock held sleep 100 ;;
    interrupt:tile*) kill -s TERM "$PPID" && sleep 100 ;;
  esac
  echo right >result
}

"$1"
