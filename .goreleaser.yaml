version: 2
project_name: agentwall

before:
  hooks:
    - mkdir -p .generated
    - sh -c 'gzip -9nc docs/agentwall.1 >.generated/agentwall.1.gz'
    - sh -c 'for shell in bash zsh fish; do go run . completion $shell >.generated/agentwall.$shell; done'

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - README.md
      - docs
      - {src: .generated/*sh, dst: completions}

nfpms:
  - formats: [deb, rpm]
    description: |-
      Watch and control the coding agents on a machine
      A terminal dashboard that says whether each lock's owner is really there,
      and stops, cleans up and resumes without hitting the wrong thing.
    maintainer: The agentwall authors
    section: utils
    suggests: [tmux]
    contents:
      - {src: .generated/agentwall.bash, dst: /usr/share/bash-completion/completions/agentwall}
      - {src: .generated/agentwall.zsh, dst: /usr/share/zsh/vendor-completions/_agentwall, packager: deb}
      - {src: .generated/agentwall.zsh, dst: /usr/share/zsh/site-functions/_agentwall, packager: rpm}
      - {src: .generated/agentwall.fish, dst: /usr/share/fish/vendor_completions.d/agentwall.fish}
      - {src: .generated/agentwall.1.gz, dst: /usr/share/man/man1/agentwall.1.gz}
      - {src: docs/service/agentwall.service, dst: /usr/lib/systemd/user/agentwall.service}
      - {dst: /usr/share/doc/agentwall, type: dir}
      - {src: README.md, dst: /usr/share/doc/agentwall/README.md}
      - {src: docs, dst: /usr/share/doc/agentwall/docs, type: tree}

checksum:
  name_template: checksums.txt
