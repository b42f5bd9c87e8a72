# Add to .gitlab-ci.yml. It expects mpilint's package in ci/.
mpilint:
  image: debian:12
  before_script:
    - apt-get update
    - apt-get install -y build-essential cmake libopenmpi-dev ./ci/mpilint_*.deb
  script:
    - cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    - mpilint check -p build --format=gitlab > gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
