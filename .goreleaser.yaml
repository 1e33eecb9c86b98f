version: 2
project_name: agentwall

before:
  hooks:
    - mkdir -p .completions
    - sh -c 'for shell in bash zsh fish; do go run . completion $shell >.completions/agentwall.$shell; done'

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
      - {src: .completions/*, dst: completions}

nfpms:
  - formats: [deb, rpm]
    description: Watch and control the coding agents on a machine
    maintainer: The agentwall authors
    section: utils
    suggests: [tmux]
    contents:
      - {src: .completions/agentwall.bash, dst: /usr/share/bash-completion/completions/agentwall}
      - {src: .completions/agentwall.zsh, dst: /usr/share/zsh/vendor-completions/_agentwall, packager: deb}
      - {src: .completions/agentwall.zsh, dst: /usr/share/zsh/site-functions/_agentwall, packager: rpm}
      - {src: .completions/agentwall.fish, dst: /usr/share/fish/vendor_completions.d/agentwall.fish}
      - {src: docs/agentwall.1, dst: /usr/share/man/man1/agentwall.1}
      - {src: docs/service/agentwall.service, dst: /usr/lib/systemd/user/agentwall.service}
      - {src: README.md, dst: /usr/share/doc/agentwall/README.md}
      - {src: docs, dst: /usr/share/doc/agentwall/docs, type: tree}

checksum:
  name_template: checksums.txt
