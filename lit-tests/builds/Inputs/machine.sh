#!/usr/bin/env bash
# Runs scripts/setup on a made-up machine, and prints what it asks its package managers to install.
# usage: machine.sh CODENAME 'COMMANDS THAT IT HAS' 'VERSIONS OF LLVM IN APT' [ARGUMENT...]
# The user is not root, and has a `sudo` without a password if that is among the commands.
set -euo pipefail
setup=$(dirname "$0")/../../../scripts/setup
machine=$(mktemp -d)
trap 'rm -rf "$machine"' EXIT

mock() {
  printf '#!/bin/sh\n%s\n' "$2" >"$machine/bin/$1"
  chmod +x "$machine/bin/$1"
}

mkdir "$machine/bin"
for tool in bash dirname env grep ln mkdir realpath tr true; do ln -s "$(type -P $tool)" "$machine/bin"; done
mock id 'echo 1000'
# shellcheck disable=SC2016
for tool in $2; do
  case $tool in
    apt)
      mock apt-get 'echo apt-get "$@"'
      mock apt-cache 'for n in $IN_APT essential; do case $2 in *-$n*) echo "Candidate: 1" ;; esac; done'
      ;;
    sudo) mock sudo '[ "$1" != -n ] || shift; exec "$@"' ;;
    *conda | *mamba) mock "$tool" 'echo "${0##*/}" "$@"; mkdir -p "$8/bin"' ;;
    *) mock "$tool" '' ;;
  esac
done
echo "VERSION_CODENAME=$1" >"$machine/os-release"
PATH=$machine/bin IN_APT=$3 OS_RELEASE=$machine/os-release CARGO_TARGET_DIR=$machine/target "$setup" "${@:4}" 2>&1
