package mcp

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"errand/integrations/kind"
	"errand/locales"
)

// Allows returns an error unless the command is a line of ERRAND_PROGRAMS,
// with or without further arguments.
func (k *Kind) Allows(command []string) error {
	for _, line := range k.allowed {
		if words := wordsOf(line); len(words) > 0 && len(words) <= len(command) && slices.Equal(words, command[:len(words)]) {
			return nil
		}
	}
	return locales.E("mcp.program_not_allowed", "Command", kind.CommandLine(command))
}

// wordsOf gives nothing for a line that needs a shell. The parser would stop
// at its ";" or "|", and so allow more than the operator wrote.
func wordsOf(line string) []string {
	parser := &shellwords.Parser{}
	words, err := parser.Parse(line)
	if err != nil || parser.Position >= 0 {
		return nil
	}
	return words
}

// choosesCode matches the settings that would make an allowed command run other code.
var choosesCode = regexp.MustCompile(`(?i)^(PATH|PATHEXT|COMSPEC|HOME|USERPROFILE|XDG_CONFIG_\w+|ENV|BASH_ENV|BASH_FUNC_.*|SHELLOPTS|PS4|GCONV_PATH|OPENSSL_CONF` +
	`|LD_(PRELOAD|LIBRARY_PATH|AUDIT)|DYLD_\w+|NODE_(OPTIONS|PATH)|NPM_CONFIG_.*|BUN_\w+|PYTHON(PATH|HOME|STARTUP|USERBASE|WARNINGS)|PIP_\w+|UV_\w+` +
	`|RUBY(OPT|LIB)|PERL5?(OPT|LIB)|CLASSPATH|JAVA_TOOL_OPTIONS|(JDK)?_JAVA_OPTIONS|DOTNET_STARTUP_HOOKS|DOCKER_(HOST|CONFIG))$`)

// environment is what a program gets: its own settings, and of Errand's only
// what it takes to start.
func environment(settings []string) ([]string, error) {
	env := []string{} // nil would inherit everything
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	for _, setting := range settings {
		if name, _, _ := strings.Cut(setting, "="); choosesCode.MatchString(name) {
			return nil, locales.E("mcp.env_not_allowed", "Name", name)
		}
	}
	return append(env, settings...), nil
}
