package database

import (
	"regexp"
	"slices"
	"strings"

	"errand/locales"
)

// LongestStatement is in bytes.
const LongestStatement = 100_000

// Statement is one that is fit to be sent.
type Statement struct {
	sql    string
	tokens []token
}

// barred are the words with which a SELECT could act beyond its transaction. The engine or the login's
// rights are the guard against writing: this closes what those leave open, and guards a login that may write.
// Names count even in a quotation or a comment, as a server's version and modes move where those end.
var barred = map[Engine]struct{ keywords, names *regexp.Regexp }{
	// Up to version 15, set_config can end read-only mode, and no rollback undoes setval. The others run SQL from a text, or act at once.
	PostgreSQL: {oneOf("into"), anywhere(`set_config setval dblink\w* query_to_xml\w* ts_stat ts_rewrite crosstab\d? connectby xpath_table `+
		`pg_terminate_backend pg_cancel_backend pg_logical_emit_message lo_export`, `u&"`)}, // u&" begins a name in escapes
	MySQL: {oneOf("into"), anywhere("outfile dumpfile")},
	// Statements need nothing between them here. All of these are reserved, but for the hints that lock others out.
	SQLServer: {oneOf("insert update delete merge into exec execute create alter drop truncate grant revoke deny begin commit rollback save set declare use " +
		"backup restore dbcc kill shutdown reconfigure checkpoint bulk setuser revert waitfor while if goto writetext updatetext add " +
		"openquery openrowset opendatasource updlock xlock tablockx"), nil},
	Oracle: {oneOf("insert update delete into pragma"), anywhere(`utl_(http|tcp|smtp|mail|file|inaddr) httpuritype urifactory dbms_(xml\w*|sql|pipe|lock|ldap|java\w*|scheduler|job|cloud\w*)`)},
}

// barredPairs are harmless one by one.
var barredPairs = map[Engine][]string{
	SQLServer: {"next value", "disable trigger", "enable trigger", "end conversation"},
	Oracle:    {"with function", "with procedure", ". nextval"},
}

func oneOf(words string) *regexp.Regexp {
	return regexp.MustCompile("^(" + strings.ReplaceAll(words, " ", "|") + ")$")
}

func anywhere(words string, marks ...string) *regexp.Regexp {
	return regexp.MustCompile("(?i)" + strings.Join(append(marks, `\b(`+strings.ReplaceAll(words, " ", "|")+`)\b`), "|"))
}

// Read accepts one SELECT or WITH statement that is sent as it is.
func (e Engine) Read(sql string) (Statement, error) {
	s, err := e.readWithPlaceholders(sql)
	for _, name := range s.Placeholders() {
		if err == nil && barred[e].keywords.MatchString(name) { // T-SQL reads the colon as a label's end
			err = locales.E("statement.barred", "Word", name)
		}
	}
	return s, err
}

func (e Engine) readWithPlaceholders(sql string) (Statement, error) {
	s, err := e.Write(sql)
	if err != nil {
		return s, err
	}
	first := slices.IndexFunc(s.tokens, func(t token) bool { return t.text != "(" })
	if first < 0 || s.tokens[first].sort != word || s.tokens[first].text != "select" && s.tokens[first].text != "with" {
		return s, locales.E("statement.not_a_read")
	}
	bars, previous := barred[e], ""
	if bars.names != nil && bars.names.MatchString(sql) {
		return s, locales.E("statement.barred", "Word", bars.names.FindString(sql))
	}
	for _, t := range s.tokens {
		pair := previous + " " + t.text
		switch previous = t.text; {
		case t.sort == symbol && t.text == ";":
			return s, locales.E("statement.several")
		case t.sort == word && bars.keywords.MatchString(t.text):
			return s, locales.E("statement.barred", "Word", s.sql[t.start:t.end])
		case slices.Contains(barredPairs[e], pair):
			return s, locales.E("statement.barred", "Word", pair)
		}
	}
	return s, nil
}

// Write accepts any statement. It drops a final semicolon, unless the engine needs it.
func (e Engine) Write(sql string) (Statement, error) {
	if len(sql) > LongestStatement {
		return Statement{}, locales.E("rule.too_long", "Field", "sql", "Limit", LongestStatement)
	} else if strings.Contains(sql, "\x00") {
		return Statement{}, locales.E("statement.unclear")
	}
	tokens, err := e.tokens(sql)
	if err != nil {
		return Statement{}, err
	}
	for len(tokens) > 0 && tokens[0].text == ";" { // as T-SQL's habit has it before WITH
		sql, tokens = sql[:tokens[0].start]+" "+sql[tokens[0].end:], tokens[1:]
	}
	for len(tokens) > 0 && tokens[len(tokens)-1].text == ";" && !e.needsSemicolon(tokens) {
		sql, tokens = sql[:tokens[len(tokens)-1].start], tokens[:len(tokens)-1]
	}
	if len(tokens) == 0 {
		return Statement{}, locales.E("statement.empty")
	}
	if e == Oracle { // its driver goes by the first word, and loses that after a comment with an apostrophe
		sql = strings.Repeat(" ", tokens[0].start) + sql[tokens[0].start:]
	}
	return Statement{sql, tokens}, nil
}

func (e Engine) needsSemicolon(tokens []token) bool {
	has := func(keyword string) bool {
		return slices.ContainsFunc(tokens, func(t token) bool { return t.sort == word && t.text == keyword })
	}
	return e == Oracle && has("begin") || e == SQLServer && has("merge")
}

// SQL returns the statement as it was written.
func (s Statement) SQL() string { return s.sql }

// Placeholders returns the names that stand after a colon, in lower case.
func (s Statement) Placeholders() (names []string) {
	for _, t := range s.tokens {
		if t.sort == placeholder {
			names = append(names, t.text)
		}
	}
	return names
}

// Marked returns the statement with each placeholder replaced, in their order.
func (s Statement) Marked(marks []string) string {
	var sql strings.Builder
	from := 0
	for _, t := range s.tokens {
		if t.sort == placeholder {
			sql.WriteString(s.sql[from:t.start] + marks[0])
			from, marks = t.end, marks[1:]
		}
	}
	return sql.String() + s.sql[from:]
}
