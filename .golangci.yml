version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - intrange
    - misspell
    - revive
    - unconvert
    - unparam
  settings:
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [center, centered, color, optimize, maximize, gray, generalization]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
run:
  allow-parallel-runners: true
