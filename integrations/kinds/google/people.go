package google

import (
	"context"
	"strconv"

	"errand/integrations/kinds/suite"
	"errand/locales"
)

func peopleTools() []suite.Tool {
	return []suite.Tool{
		suite.Read(suite.About{
			Name: "contacts_search", Title: locales.T("google.tool.contacts_search"), Scopes: []string{readsContacts},
			Description: "Find email addresses and phone numbers among the person's own Google Contacts.",
		}, searchContacts),
		suite.Read(suite.About{
			Name: "people_search", Title: locales.T("google.tool.people_search"), Scopes: []string{readsDirectory},
			Description: "Find a colleague's email address, phone number, job title and department in the company's directory.",
		}, searchDirectory),
	}
}

const (
	personFields = "names,emailAddresses,phoneNumbers,organizations"
	colleagues   = "DIRECTORY_SOURCE_TYPE_DOMAIN_PROFILE"
)

type valued struct{ Value string }

type person struct {
	Names                        []struct{ DisplayName string }
	EmailAddresses, PhoneNumbers []valued
	Organizations                []struct{ Name, Title, Department string }
}

type personView struct {
	Name       string   `json:"name,omitempty"`
	Emails     []string `json:"emails,omitempty"`
	Phones     []string `json:"phones,omitempty"`
	Company    string   `json:"company,omitempty"`
	Job        string   `json:"job,omitempty"`
	Department string   `json:"department,omitempty"`
}

func (p person) view() personView {
	value := func(v valued) string { return v.Value }
	view := personView{Emails: suite.Each(p.EmailAddresses, value), Phones: suite.Each(p.PhoneNumbers, value)}
	if len(p.Names) > 0 {
		view.Name = p.Names[0].DisplayName
	}
	if len(p.Organizations) > 0 {
		view.Company, view.Job, view.Department = p.Organizations[0].Name, p.Organizations[0].Title, p.Organizations[0].Department
	}
	return view
}

type personList struct {
	NextPage string       `json:"next_page,omitempty"`
	More     bool         `json:"more_with_a_longer_query,omitempty"`
	People   []personView `json:"people"`
}

type contactQuery struct {
	Query string `json:"query" jsonschema:"The start of a name, email address, phone number or company."`
}

func searchContacts(ctx context.Context, c *suite.Call, q contactQuery) (personList, error) {
	const most = 30 // and there are no further pages
	type hit struct{ Person person }
	var found struct{ Results []hit }
	for _, text := range []string{"", q.Query} { // Google asks for an empty search first, which refreshes its cache
		values := query("readMask", personFields, "pageSize", strconv.Itoa(most))
		values.Set("query", text)
		var err error
		if found, err = suite.Get[struct{ Results []hit }](ctx, c, people.at(c, "/people:searchContacts"), values); err != nil {
			return personList{}, err
		}
	}
	return personList{More: len(found.Results) == most, People: suite.Each(found.Results, func(h hit) personView { return h.Person.view() })}, nil
}

type directoryQuery struct {
	Query string `json:"query" jsonschema:"The start of a name or email address."`
	suite.Paging
}

func searchDirectory(ctx context.Context, c *suite.Call, q directoryQuery) (personList, error) {
	found, err := list[person](ctx, c, people.at(c, "/people:searchDirectoryPeople"), query(
		"query", q.Query, "readMask", personFields, "pageSize", strconv.Itoa(q.Size()), "sources", colleagues, "sources", "DIRECTORY_SOURCE_TYPE_DOMAIN_CONTACT",
	), q.Page)
	return personList{NextPage: found.NextPageToken, People: suite.Each(found.entries(), person.view)}, err
}
