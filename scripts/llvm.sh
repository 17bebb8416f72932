# shellcheck shell=bash
# Where each version of LLVM is. The scripts that set up, build, install and test read this file.

llvm_versions=(18 19 20 21 22)
newest_llvm=${llvm_versions[-1]}
# scripts/test runs the plugin in this one too.
# shellcheck disable=SC2034
older_llvm=19
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
target=$(cd "$root" && realpath -m "${CARGO_TARGET_DIR:-target}")

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

have() {
  command -v "$1" >/dev/null
}

# check_version VERSION WHERE_IT_CAME_FROM
check_version() {
  [[ $1 =~ ^[0-9]+$ && " ${llvm_versions[*]} " == *" $1 "* ]] ||
    fail "$2 is '$1', expected ${llvm_versions[0]} to $newest_llvm"
}

# Where scripts/setup puts a version's packages from conda-forge.
conda_environment() {
  echo "$target/conda-$1"
}

# Last on the PATH, so that they only fill gaps.
use_conda_tools() {
  PATH+=:$(conda_environment "$1")/bin
}

major_of() {
  [[ $("$1" --version 2>/dev/null) =~ ^([0-9]+)\. ]] && echo "${BASH_REMATCH[1]}"
}

has_headers() {
  [[ -f $("$1" --includedir)/llvm/Passes/PassBuilder.h ]]
}

# Prints the llvm-config of a version, if its headers are installed.
find_llvm_config() {
  local variable=LLVM_SYS_${1}1_PREFIX config
  for config in ${POLLY_RS_LLVM_CONFIG:+"$POLLY_RS_LLVM_CONFIG"} ${!variable:+"${!variable}/bin/llvm-config"} \
    "llvm-config-$1" llvm-config "$(conda_environment "$1")/bin/llvm-config"; do
    if [[ $(major_of "$config") == "$1" ]] && has_headers "$config"; then
      echo "$config"
      return
    fi
  done
  return 1
}

# Makes `llvm` and `llvm_config` agree: the values of --llvm and --llvm-config, either of which may be empty.
settle_llvm() {
  local found
  [[ -z $llvm ]] || check_version "$llvm" --llvm
  [[ -n $llvm$llvm_config ]] || llvm_config=${POLLY_RS_LLVM_CONFIG-}
  if [[ -n $llvm_config ]]; then
    found=$(major_of "$llvm_config") || fail "$llvm_config is not a working llvm-config"
    check_version "$found" "the LLVM of $llvm_config"
    [[ ${llvm:-$found} == "$found" ]] || fail "--llvm is $llvm, but $llvm_config is of LLVM $found"
    has_headers "$llvm_config" ||
      fail "the LLVM of $llvm_config has no headers; install llvm-$found-dev from apt, or llvmdev from conda-forge"
    llvm=$found
    llvm_config=$(realpath -s "$(command -v "$llvm_config")")
  fi
  llvm=${llvm:-$newest_llvm}
}
