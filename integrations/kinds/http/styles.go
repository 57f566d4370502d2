package http

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"errand/integrations/rest"
)

// escape leaves only the characters that mean nothing anywhere in an address.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func verbatim(text string) string { return text }

// textOf keeps a number's digits, and writes a list or an object as JSON.
func textOf(value gjson.Result) string {
	if value.Type == gjson.String || value.Type == gjson.Null {
		return value.Str
	}
	return value.Raw
}

var delimiters = map[rest.Style]string{rest.SpaceDelimited: " ", rest.PipeDelimited: "|", rest.TabDelimited: "\t"}

// joined writes a value as one text: items between separators, and keys before an assign sign.
func joined(value gjson.Result, separator, assign string, escape func(string) string) string {
	if value.Type != gjson.JSON {
		return escape(textOf(value))
	}
	var items []string
	for key, item := range value.ForEach {
		if text := escape(textOf(item)); value.IsObject() {
			items = append(items, escape(key.Str)+assign+text)
		} else {
			items = append(items, text)
		}
	}
	return strings.Join(items, separator)
}

// inline writes a parameter of the path or a header.
func inline(p rest.Parameter, value gjson.Result, escape func(string) string) string {
	style, explode := p.Spelling()
	separator, assign, name := cmp.Or(escape(delimiters[style]), ","), ",", ";"+escape(p.WireName())+"="
	if explode {
		assign = "="
	}
	switch {
	case style == rest.AsJSON:
		return escape(value.Raw)
	case style == rest.Label && explode:
		return "." + joined(value, ".", assign, escape)
	case style == rest.Label:
		return "." + joined(value, ",", assign, escape)
	case style == rest.Matrix && explode && value.IsObject():
		return ";" + joined(value, ";", assign, escape)
	case style == rest.Matrix && explode:
		return name + joined(value, name, assign, escape)
	case style == rest.Matrix:
		return name + joined(value, ",", assign, escape)
	}
	return joined(value, separator, assign, escape)
}

// pair is part of a query, a cookie or a form. Its name is as it is, and its value escaped.
type pair struct{ name, value string }

// pairs writes a parameter of the query, a cookie or a form.
func pairs(p rest.Parameter, value gjson.Result, escape func(string) string) (all []pair) {
	style, explode := p.Spelling()
	switch name := p.WireName(); {
	case style == rest.AsJSON:
		return []pair{{name, escape(value.Raw)}}
	case style == rest.DeepObject:
		return deep(name, value, escape)
	case value.Type == gjson.JSON && explode:
		for key, item := range value.ForEach {
			if value.IsObject() {
				name = key.Str
			}
			// By _method, Rails and Laravel let a request pass for one with another method.
			if item.Type != gjson.Null && (p.Value != "" || !clash(key.Str, "_method")) {
				all = append(all, pair{name, escape(textOf(item))})
			}
		}
		return all
	default:
		separator := cmp.Or(escape(delimiters[style]), ",")
		return []pair{{name, joined(value, separator, separator, escape)}}
	}
}

// deep goes on below the one level that OpenAPI defines, as Rails, PHP and Stripe read it.
func deep(name string, value gjson.Result, escape func(string) string) (all []pair) {
	if value.Type != gjson.JSON {
		return []pair{{name, escape(textOf(value))}}
	}
	for key, item := range value.ForEach {
		if value.IsArray() {
			key.Str = strconv.Itoa(int(key.Num))
		}
		all = append(all, deep(name+"["+key.Str+"]", item, escape)...)
	}
	return all
}

func encode(pairs []pair, separator string) string {
	return strings.Join(encodeEach(pairs), separator)
}

func encodeEach(pairs []pair) []string {
	parts := make([]string, len(pairs))
	for i, p := range pairs {
		parts[i] = escape(p.name) + "=" + p.value
	}
	return parts
}
