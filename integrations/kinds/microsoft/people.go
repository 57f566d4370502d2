package microsoft

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"errand/integrations/kind"
	"errand/integrations/kinds/suite"
	"errand/locales"
)

func peopleTools() []suite.Tool {
	return []suite.Tool{
		suite.Read(suite.About{Name: "people_search", Title: locales.T("microsoft.people_search"), Scopes: []string{"User.ReadBasic.All"},
			Description: "Finds colleagues and their email addresses in the company's directory."}, searchPeople),
		suite.Read(suite.About{Name: "contacts_search", Title: locales.T("microsoft.contacts_search"), Scopes: []string{"Contacts.Read"},
			Description: "Finds the person's own Outlook contacts, with email addresses, phone numbers and company."}, searchContacts),
	}
}

type personLine struct {
	Name    string   `json:"name"`
	Emails  []string `json:"emails,omitempty"`
	Phones  []string `json:"phones,omitempty"`
	Company string   `json:"company,omitempty"`
	Title   string   `json:"job_title,omitempty"`
}

type personQuery struct {
	Query string `json:"query" jsonschema:"The start of a name or an address."`
	suite.Paging
}

func searchPeople(ctx context.Context, c *suite.Call, q personQuery) (listing[personLine], error) {
	text := phrase(q.Query)
	if text == "" {
		return listing[personLine]{}, locales.E("microsoft.no_words", "Value", kind.Excerpt(q.Query))
	}
	r := get("/users", "$search", `"displayName:`+text+`" OR "mail:`+text+`"`, "$select", "displayName,mail,userPrincipalName", "$top", strconv.Itoa(q.Size()))
	r.Header = http.Header{"ConsistencyLevel": {"eventual"}}
	users, next, err := page[user](ctx, direct(c), r, q.Page, nil)
	return listed(suite.Each(users, func(u user) personLine { return personLine{Name: u.DisplayName, Emails: filled(u.Mail)} }), next), err
}

type contactQuery struct {
	Query string `json:"query,omitempty" jsonschema:"The start of a first name, a surname or a company, or a whole address. Default: all."`
	suite.Paging
}

func searchContacts(ctx context.Context, c *suite.Call, q contactQuery) (listing[personLine], error) {
	type contact struct {
		DisplayName, CompanyName, JobTitle, MobilePhone string
		BusinessPhones, HomePhones                      []string
		EmailAddresses                                  []emailAddress
	}
	r := get("/me/contacts", "$select", "displayName,companyName,jobTitle,mobilePhone,businessPhones,homePhones,emailAddresses", "$top", strconv.Itoa(q.Size()))
	switch text := literal(q.Query); {
	case strings.Contains(text, "@"):
		r.Query.Set("$filter", "emailAddresses/any(a:a/address eq "+text+")")
	case text != "''":
		r.Query.Set("$filter", strings.Join(suite.Each([]string{"displayName", "givenName", "surname", "companyName"}, func(field string) string {
			return "startswith(" + field + "," + text + ")"
		}), " or "))
	}
	contacts, next, err := page[contact](ctx, own(c), r, q.Page, nil)
	return listed(suite.Each(contacts, func(one contact) personLine {
		return personLine{
			Name: cmp.Or(one.DisplayName, one.CompanyName), Company: one.CompanyName, Title: one.JobTitle,
			Emails: filled(suite.Each(one.EmailAddresses, func(a emailAddress) string { return a.Address })...),
			Phones: filled(slices.Concat([]string{one.MobilePhone}, one.BusinessPhones, one.HomePhones)...),
		}
	}), next), err
}

func filled(texts ...string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}
