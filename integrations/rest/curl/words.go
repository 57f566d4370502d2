package curl

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"

	"errand/locales"
)

const (
	singleQuoted = `'[^']*'`
	doubleQuoted = `"(?:[^"\\]|\\.)*"`
	lineEnd      = `[ \t]*\n`
)

// Each finds, from left to right, the quoted parts and what a POSIX shell would read otherwise.
var (
	bashParts = regexp.MustCompile(`(?s)\$'(?:[^'\\]|\\.)*'|` + singleQuoted + `|` + doubleQuoted + `|\\` + lineEnd + `|\\.|` +
		`“[^”]*”|‘[^’]*’|\x{a0}|&\b|<[\w -]+>|(?:^|\s)#[^\n]*`)
	cmdParts        = regexp.MustCompile(`(?s)\^\n\n|\^` + lineEnd + `|\^.|` + doubleQuoted)
	cmdQuoted       = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.|"")*"`)
	powerShellParts = regexp.MustCompile("(?s)`" + lineEnd + `|'(?:[^']|'')*'|"(?:[^"\\` + "`" + `]|[\\` + "`" + `].|"")*"`)

	isCmd        = regexp.MustCompile(`(?m)^[^'\n]*\^"|\s\^[ \t]*$`)
	isPowerShell = regexp.MustCompile("(?m)\\s`[ \t]*$|^[^']*`\"")
	// Before the command may stand a prompt, a code fence or other commands.
	start = regexp.MustCompile(`(?im)(?:^|[\s/\\>$|])curl(?:\.exe)?(?:\s|\^|\\\n|$)`)

	unescapeBash    = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, "$", "\\`", "`", "\\\n", "")
	unescapeWindows = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `""`, `"`)
	unescapePower   = strings.NewReplacer("\\`\"", `"`, "`\"", `"`, `\"`, `"`, `""`, `"`, "`n", "\n", "`t", "\t", "`$", "$", "``", "`")
)

// words returns the arguments of the first curl command. Nothing is expanded or run.
func words(pasted string) ([]string, error) {
	pasted = strings.ReplaceAll(strings.TrimPrefix(pasted, "\ufeff"), "\r\n", "\n")
	at := start.FindStringIndex(pasted)
	if at == nil {
		return nil, locales.E("curl.no_command")
	}
	command, _, _ := strings.Cut("curl "+pasted[at[1]-len(trailing(pasted[:at[1]])):], "\n```")
	switch {
	case isCmd.MatchString(command):
		command = cmdQuoted.ReplaceAllStringFunc(cmdParts.ReplaceAllStringFunc(command, fromCmd), func(part string) string {
			return quote(unescapeWindows.Replace(inner(part)))
		})
	case isPowerShell.MatchString(command):
		command = powerShellParts.ReplaceAllStringFunc(command, fromPowerShell)
	}
	all, err := shellwords.NewParser().Parse(bashParts.ReplaceAllStringFunc(command, fromBash))
	if err != nil || len(all) == 0 {
		return nil, locales.E("curl.quotes")
	}
	return all[1:], nil
}

// trailing returns what start matched after the command's name.
func trailing(upTo string) string {
	return upTo[len(strings.TrimRight(upTo, " \t\n^\\")):]
}

func inner(quoted string) string { return quoted[1 : len(quoted)-1] }

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func fromCmd(part string) string {
	switch {
	case part[0] == '"':
		return part
	case part == "^\n\n":
		return "\n"
	case strings.HasSuffix(part, "\n"):
		return ""
	}
	return part[1:]
}

func fromPowerShell(part string) string {
	switch part[0] {
	case '`':
		return " "
	case '"':
		return quote(unescapePower.Replace(inner(part)))
	}
	text := strings.ReplaceAll(inner(part), "''", "'")
	if strings.Count(text, `\"`) == strings.Count(text, `"`) { // as Windows PowerShell needs quotes written for a program
		text = strings.ReplaceAll(text, `\"`, `"`)
	}
	return quote(text)
}

func fromBash(part string) string {
	switch first := []rune(part); {
	case strings.HasPrefix(part, "$'"):
		return quote(unescapeC(inner(part[1:])))
	case first[0] == '"': // in which the library would read \n as a line break
		return quote(unescapeBash.Replace(inner(part)))
	case first[0] == '“' || first[0] == '‘': // as word processors and blogs write quotes
		return quote(strings.NewReplacer("“", `"`, "”", `"`).Replace(string(first[1 : len(first)-1])))
	case first[0] == '&' || first[0] == '<': // in an address without quotes
		return quote(part)
	case first[0] == '\\' && strings.HasSuffix(part, "\n"), part == `\ `, first[0] == '\u00a0', strings.HasPrefix(strings.TrimSpace(part), "#"):
		return " "
	}
	return part
}

// unescapeC reads the inside of $'…', which browsers write for a body with quotes or line breaks.
func unescapeC(text string) string {
	var plain []byte
	for text != "" {
		r, wide, tail, err := strconv.UnquoteChar(text, '\'')
		if err != nil {
			r, tail = rune(text[0]), text[1:]
		}
		if text = tail; wide {
			plain = append(plain, string(r)...)
		} else {
			plain = append(plain, byte(r))
		}
	}
	return string(plain)
}
