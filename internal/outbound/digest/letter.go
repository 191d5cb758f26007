package digest

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	htmltemplate "html/template"
	"strings"
	texttemplate "text/template"

	"callvault/internal/insight/report"
	"callvault/internal/insight/summary"
)

// SettingsPath is the page on which a person chooses the e-mail, or turns it off.
const SettingsPath = "/account/summary"

// Letter is one summary, ready to send.
type Letter struct{ Subject, Text, HTML string }

var (
	//go:embed letter.html
	htmlSource string
	//go:embed letter.txt
	textSource string

	// Outlook ignores max-width, so it alone is given a table of fixed width. The template would strip such comments.
	htmlLetter = htmltemplate.Must(htmltemplate.New("").Funcs(htmltemplate.FuncMap{
		"outlookOpen": func() htmltemplate.HTML {
			return `<!--[if mso]><table role="presentation" width="620" cellpadding="0" cellspacing="0" border="0"><tr><td><![endif]-->`
		},
		"outlookClose": func() htmltemplate.HTML { return `<!--[if mso]></td></tr></table><![endif]-->` },
	}).Parse(htmlSource))
	textLetter = texttemplate.Must(texttemplate.New("").Parse(textSource))
)

// Preview writes what SendNow would send.
func (m *Mailer) Preview(ctx context.Context, r Reader, p Period) (Letter, error) {
	if !r.Eligible() {
		return Letter{}, errNotEligible
	}
	return m.compose(ctx, r, p, p.lastEnded(r, m.Now()))
}

func (m *Mailer) compose(ctx context.Context, r Reader, p Period, dates report.Dates) (Letter, error) {
	ctx, cancel := context.WithTimeout(ctx, composeLimit)
	defer cancel()
	// The days are over at every site, so the day after them serves as today.
	s, err := m.Summaries.Read(ctx, summary.Question{
		Query: report.Query{Range: report.Range{Sites: r.Sites, From: dates.From, To: dates.To}}, Now: m.Now(), Today: dates.To.AddDays(1),
	})
	if err != nil {
		return Letter{}, err
	}
	c := contentOf(s, r, p, strings.TrimSuffix(m.PublicURL, "/"))
	var text, html strings.Builder
	if err := errors.Join(textLetter.Execute(&text, c), htmlLetter.Execute(&html, c)); err != nil {
		return Letter{}, fmt.Errorf("write a summary: %w", err)
	}
	return Letter{c.Subject, text.String(), html.String()}, nil
}
