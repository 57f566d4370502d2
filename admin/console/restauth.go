package console

import (
	"slices"
	"strconv"
	"strings"

	"errand/admin/ui"
	"errand/integrations/rest"
	"errand/locales"
)

// withLogin ends the choice of a fixed method that has a fallback login.
const withLogin = "+login"

var restAuthChoices = []string{"none", "token", "basic", "client-credentials", "oauth", "login", "token" + withLogin, "basic" + withLogin}

func authChoice(auth rest.Auth) string {
	return string(auth.Type) + either(auth.Login != nil && auth.Type != rest.LoginAuth, withLogin, "")
}

func (r *request) restAuthOptions() []ui.Option {
	return optionsOf(restAuthChoices, func(choice string) string {
		if fixed, fallsBack := strings.CutSuffix(choice, withLogin); fallsBack {
			return r.T("restform.with_login", "Method", r.T("auth."+fixed))
		}
		return r.T("auth." + choice)
	})
}

// readRESTAuth reads every field, as a browser sends the hidden ones too. Stored keeps those of the type.
func (r *request) readRESTAuth() (auth rest.Auth, err error) {
	kind, fallsBack := strings.CutSuffix(r.value("auth"), withLogin)
	auth = rest.Auth{
		Type: rest.AuthType(kind), Header: r.value("header"), Prefix: new(r.value("prefix")),
		AuthorizeURL: r.value("authorize_url"), TokenURL: r.value("token_url"), Scopes: words(r.value("scopes")),
	}
	if !slices.Contains(restAuthChoices, r.value("auth")) {
		return auth, at("auth", locales.E("connect.field_empty"))
	}
	if auth.Type == rest.TokenAuth && r.value("key_in") == "query" {
		if auth.Query = r.value("query"); auth.Query == "" {
			return auth, at("query", locales.E("connect.field_empty"))
		}
	}
	if fallsBack || auth.Type == rest.LoginAuth {
		auth.Login, err = r.readLogin()
	}
	return auth, err
}

func (r *request) readLogin() (login *rest.Login, err error) {
	login = &rest.Login{
		Arguments: rest.Template(r.value("login_arguments")), Token: r.value("login_token"), Expiry: r.value("login_expiry"),
		Header: r.value("login_header"), Prefix: r.value("login_prefix"), Query: r.value("login_query"),
	}
	field := either(r.value("login_via") == "tool", "login_tool", "login_url")
	if field == "login_tool" {
		login.Tool = r.value(field)
	} else {
		login.URL, login.Form = r.value(field), r.value("login_via") == "form"
	}
	if r.value(field) == "" {
		return login, at(field, locales.E("connect.field_empty"))
	}
	if typed := r.value("login_seconds"); typed != "" {
		if login.Seconds, err = strconv.Atoi(typed); err != nil {
			return login, at("login_seconds", locales.E("accounts.not_a_number", "Field", locales.T("restform.login_seconds")))
		}
	}
	return login, nil
}

// words splits a list as people type one.
func words(list string) []string {
	return slices.Collect(strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")))
}
