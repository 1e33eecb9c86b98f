version: "2"
run:
  build-tags: [realagents, bench]
linters:
  default: standard
  enable: [copyloopvar, durationcheck, errorlint, gocritic, gocyclo, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (*os.File).Close, syscall.Close, golang.org/x/sys/unix.Close]
    gocyclo:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
      allow-unused: true # some are needed on one OS only
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
