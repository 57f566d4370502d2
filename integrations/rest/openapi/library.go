package openapi

import (
	"context"
	"net/url"
	"strings"

	"errand/locales"
)

// A library holds the files of one import, and follows references between them.
type library struct {
	ctx   context.Context
	fetch Fetch
	files map[string]outcome
	// targets is by the node that holds the reference.
	targets map[*node]outcome
	// What has been spent.
	bytes, fetches, values int
}

type outcome struct {
	node *node
	err  error
}

func newLibrary(ctx context.Context, fetch Fetch) *library {
	return &library{ctx: ctx, fetch: fetch, files: map[string]outcome{}, targets: map[*node]outcome{}}
}

// download returns a text, and the address that it came from.
func (l *library) download(address *url.URL) ([]byte, *url.URL, error) {
	if l.fetches++; l.fetch == nil {
		return nil, nil, locales.E("openapi.no_fetching", "Address", shown(address))
	} else if l.fetches > maxFetches {
		return nil, nil, locales.E("openapi.too_many_files", "Limit", maxFetches)
	}
	if l.bytes > MaxBytes {
		return nil, nil, ErrTooLarge
	}
	text, from, err := l.fetch(l.ctx, address.String(), MaxBytes-l.bytes)
	if err != nil {
		return nil, nil, err
	}
	text, err = l.admit(text)
	return text, webAddress(address, from), err
}

func (l *library) admit(text []byte) ([]byte, error) {
	if l.bytes += len(text); l.bytes > MaxBytes {
		return nil, ErrTooLarge
	}
	return decode(text), nil
}

// parse returns the root of a text, whose address may be nil.
func (l *library) parse(text []byte, address *url.URL) (*node, error) {
	raw, err := toJSON(text)
	if err != nil {
		return nil, err
	}
	// What aliases add counts too, or many small files could each expand to their own limit.
	l.bytes += max(0, len(raw)-len(text)) / 2
	f := &file{library: l, address: address}
	f.root = &node{file: f, raw: raw}
	if address != nil {
		l.files[address.String()] = outcome{node: f.root}
	}
	return f.root, nil
}

func (l *library) load(address *url.URL) (*node, error) {
	known, ok := l.files[address.String()]
	if !ok {
		text, from, err := l.download(address)
		if known.err = err; err == nil {
			known.node, known.err = l.parse(text, from)
		}
		l.files[address.String()] = known
	}
	return known.node, known.err
}

// resolve follows references until it finds a value.
func (l *library) resolve(n *node) (*node, error) {
	const longestChain = 32
	for range longestChain {
		target, err := l.target(n)
		if err != nil {
			return nil, err
		} else if target == nil {
			return n, nil
		}
		n = target
	}
	return nil, locales.E("openapi.reference_loop", "Reference", clip(n.get("$ref").text(), 200))
}

// target returns what a node refers to, or nil if it is no reference.
func (l *library) target(n *node) (*node, error) {
	reference := n.get("$ref")
	if !reference.startsWith('"') {
		return nil, nil
	}
	known, ok := l.targets[n]
	if !ok {
		known.node, known.err = l.find(n.file, reference.text())
		l.targets[n] = known
	}
	return known.node, known.err
}

var unescapeToken = strings.NewReplacer("~1", "/", "~0", "~")

func (l *library) find(from *file, reference string) (n *node, err error) {
	const deepest = 32
	other, pointer, _ := strings.Cut(reference, "#")
	reference, n = clip(reference, 200), from.root
	if other != "" {
		address := webAddress(from.address, other)
		if named := from.named(other); named != nil {
			n = named
		} else if address == nil {
			return nil, locales.E("openapi.local_reference", "Reference", reference)
		} else if n, err = l.load(address); err != nil {
			return nil, locales.E("openapi.external_reference", "Reference", reference, "Cause", err)
		}
	}
	if pointer = strings.Trim(pointer, "/"); pointer == "" {
		return n, nil
	}
	start := n
	for _, token := range strings.SplitN(pointer, "/", deepest) {
		next := n.step(unescapeToken.Replace(token))
		if plain, err := url.PathUnescape(token); next == nil && err == nil {
			next = n.step(unescapeToken.Replace(plain))
		}
		n = next
	}
	if n == nil {
		n = start.file.named("#" + pointer)
	}
	if n == nil {
		return nil, locales.E("openapi.dangling_reference", "Reference", reference)
	}
	return n, nil
}

// named finds a shared schema by its $id, by its #anchor or, as old generators refer to one, by its bare name.
func (f *file) named(name string) *node {
	if f.names == nil {
		f.names = map[string]*node{}
		for _, shared := range []*node{f.root.get("components").get("schemas"), f.root.get("definitions"), f.root.get("$defs")} {
			for _, schema := range shared.members() {
				f.names[schema.key], f.names[schema.get("$id").text()], f.names["#"+schema.get("$anchor").text()] = schema, schema, schema
			}
		}
	}
	return f.names[name]
}
