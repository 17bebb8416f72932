# rattler-build build --recipe packaging/conda --output-dir target/conda [--variant llvm=N]
context:
  version: "0.1.0"

package:
  name: polly-rs
  version: ${{ version }}

source:
  path: ../..

build:
  string: llvm${{ llvm }}_h${{ hash }}_0
  script: scripts/install --prefix "$PREFIX" --llvm-config "$PREFIX/bin/llvm-config"

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ compiler('rust') }}
    - ${{ stdlib('c') }}
  host:
    - llvmdev ${{ llvm }}.*
  run:
    - clang ${{ llvm }}.*
  run_constraints:
    - flang ${{ llvm }}.*
    - lld ${{ llvm }}.*
  ignore_run_exports:
    # The plugin takes LLVM's symbols from its host, of any release in the major version.
    from_package:
      - llvmdev

tests:
  - script:
      - test "$(polly-rs --version)" = "polly-rs ${{ version }}"
      - polly-rs doctor clang
  - if: llvm == "22"
    then:
      script:
        - polly-rs doctor flang
      requirements:
        run:
          - flang

about:
  summary: Polyhedral loop optimizer for clang, flang and opt
  # isl and imath, which are linked in, are under the MIT licence.
  license: Apache-2.0 WITH LLVM-exception AND MIT
  license_file:
    - LICENSE
    - bindings/isl/LICENSE.isl
