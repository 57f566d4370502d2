package markdown

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

var rendered = map[string]string{
	"a <b onclick=x>c</b>":                  "<p>a &lt;b onclick=x&gt;c&lt;/b&gt;</p>",
	"<script>\nalert(1)\n</script>":         "<p class=\"literal\">&lt;script&gt;\nalert(1)\n&lt;/script&gt;</p>",
	"![chart](https://x.example/a?b=1&c=2)": `<p><a target="_blank" rel="noopener noreferrer" href="https://x.example/a?b=1&amp;c=2">chart</a></p>`,
	"![](//x.example/a)":                    "<p>//x.example/a</p>",
	"[a](JavaScript:alert(1)) [b](/signout) [c](java&#115;cript:x) <data:text/html,x>": "<p>a b c data:text/html,x</p>",
	"- [x] done\n- [ ] 3~5 or 7~9": "<ul>\n<li>☑ done</li>\n<li>☐ 3~5 or 7~9</li>\n</ul>",
	"|n|\n|-:|\n|1|":               "<div class=\"table\" tabindex=\"0\"><table><thead>\n<tr>\n<th align=\"right\">n</th>\n</tr>\n</thead>\n<tbody>\n<tr>\n<td align=\"right\">1</td>\n</tr>\n</tbody>\n</table></div>",
}

func htmlOf(t *testing.T, source string) string {
	var out strings.Builder
	require.NoError(t, WriteHTML(&out, source))
	return strings.TrimSpace(out.String())
}

func TestHTMLAndImagesStayText(t *testing.T) {
	for source, want := range rendered {
		assert.Equal(t, want, htmlOf(t, source))
	}
}

func TestAPageGrowsNoFasterThanItsAnswer(t *testing.T) {
	const n = 2000
	sparse := strings.Repeat("|a", n) + "|\n" + strings.Repeat("|-", n) + "|\n" + strings.Repeat("|x\n", n)
	assert.Less(t, len(htmlOf(t, sparse)), 5*len(sparse))
}

func FuzzWriteHTML(f *testing.F) {
	for source := range rendered {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		tokens := html.NewTokenizer(strings.NewReader(htmlOf(t, source)))
		for tokens.Next() != html.ErrorToken {
			token := tokens.Token()
			if token.Type != html.TextToken {
				assert.Regexp(t, `^(p|a|br|hr|h[1-6]|em|strong|del|code|pre|ul|ol|li|blockquote|div|table|thead|tbody|tr|th|td)$`, token.Data)
			}
			for _, a := range token.Attr {
				assert.Regexp(t, `^(target|rel|class|align|start|tabindex)=|^href=(?i:https?://|mailto:)`, a.Key+"="+a.Val)
			}
		}
	})
}
