package redact

import "strings"

// Program reduces a command to its program and subcommand: "git push origin main" is "git push", and "echo hello" is "echo".
// It is "" if the program cannot be told.
func Program(command string) string {
	f := finder{text: command}
	for word, next := f.wordAfter(0); word != ""; word, next = f.wordAfter(next) {
		program := word[strings.LastIndexByte(word, '/')+1:]
		switch {
		case strings.Contains(word, "$(") || strings.Contains(word, "`"):
			return ""
		case word == "cd":
			_, next = f.wordAfter(next)
		case strings.Contains(word, "="), among(word, "sudo", "env", "export", "time", "nohup", "exec", "command"):
		case !all(program, isNameByte) || program[0] == '-' || isScrambled(program) || strings.Contains(word, "://"):
			return ""
		default:
			const longest = 20
			subcommand := f.text[f.skip(next, blanks):]
			subcommand, _, _ = strings.Cut(subcommand, " ")
			subcommand = strings.TrimSuffix(subcommand, ";")
			if hasSubcommands(program) && len(subcommand) <= longest && subcommand != "" && isLower(subcommand[0]) &&
				all(subcommand, func(c byte) bool { return isLower(c) || c == '-' }) {
				return program + " " + subcommand
			}
			return program
		}
	}
	return ""
}

// wordAfter returns the next shell word, whichever command it is in, and its end.
func (f *finder) wordAfter(i int) (word string, end int) {
	if i = f.skip(i, spaces+";&|("); i == len(f.text) {
		return "", i
	}
	end = f.wordEnd(i, len(f.text), deepest)
	return f.text[i:end], end
}

// hasSubcommands lists the programs whose first argument is never a value.
func hasSubcommands(program string) bool {
	return listed("git gh glab hg jj svn go cargo rustup npm pnpm yarn bun deno pip pip3 uv poetry conda gem bundle rails composer dotnet mix "+
		"make just mvn gradle gradlew bazel swift flutter docker podman kubectl oc helm terraform tofu pulumi vault aws az gcloud fly heroku "+
		"vercel wrangler apt apt-get dnf brew nix systemctl launchctl openssl tmux", program)
}

// Opening reduces a title, which may be a whole prompt, to its first few words. It stops before a word that could be a value.
func Opening(title string) string {
	const mostWords = 3
	words := strings.Fields(title)
	for i, word := range words {
		if i == mostWords || i > 0 && (looksSecret(word) || IsCredentialName(words[i-1])) {
			return strings.Join(words[:i], " ") + "…"
		}
	}
	return title
}
