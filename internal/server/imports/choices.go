package imports

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"callvault/internal/call"
	"callvault/internal/ingest/layout"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/imports"
)

const shownRows = 5

var reasons = map[layout.Reason]string{
	layout.NewLayout:     "Callvault has not seen this layout before, so it has filled in what each column and word seems to mean. Put right whatever is wrong, and it will remember for next time.",
	layout.DoubtedLayout: "An import made with these choices was undone, so one of them may be wrong. Look them over before you go on.",
	layout.NoHeader:      "This file has no headers, so Callvault has filled in the choices for the last one with as many columns. Check that they fit this file too.",
	layout.KnownLayout:   "Callvault remembers this layout, and has filled in the earlier choices.",
}

func (h *Handlers) choicesPage(w http.ResponseWriter, r *http.Request, d *draft) error {
	return h.drawChoices(w, r, d, nil)
}

func (h *Handlers) drawChoices(w http.ResponseWriter, r *http.Request, d *draft, refused error) error {
	status, words, ok := server.FormRefusal(refused)
	if refused == nil {
		status = http.StatusOK
	} else if !ok {
		return refused
	}
	sheet, err := layout.Find(d.table)
	if err == nil {
		err = sheet.ReadFirst()
	}
	if err != nil {
		return err
	}
	m := d.Mapping
	q := sheet.Ask(d.table, m, d.directory)
	if _, isRefusal := refusal.As(q.Cause); q.Cause != nil && !isRefusal {
		return q.Cause
	}
	view := pages.ChoicesView{
		Frame: h.PageFrame(d.viewer, templates.SectionImport, "Check the columns"), Draft: draftView(d),
		Reason: reasons[d.Reason], Error: flagsAsFields.Replace(strings.TrimSuffix(words, ".")), Headers: sheet.Names,
		Rows: sheet.First[:min(len(sheet.First), shownRows)], Outcomes: wordViews(layout.Outcome, q.Outcomes), Directions: wordViews(layout.Direction, q.Directions),
		OutcomeColumns: list(m, layout.Outcome, layout.OutcomeClue), DirectionColumn: list(m, layout.Direction),
		Zone: m.Zone, Zones: zonesOf(d.directory), Region: m.Region, KeepsSite: m.KeepsSite, ManySites: len(d.directory.Sites()) > 1,
		Site:          templates.Choice{Chosen: m.Site, Options: siteOptions(d.directory, noSiteLabel(q))},
		AmbiguousDate: q.AmbiguousDate,
		DateOrder: templates.Choice{Chosen: m.DateOrder, Options: []templates.Option{
			{Label: "Choose"}, {Value: "dmy", Label: "Day first"}, {Value: "mdy", Label: "Month first"},
		}},
	}
	if open := q.Open(); d.Reason == layout.KnownLayout && len(open) > 0 {
		view.Reason, view.FoldColumns = "Callvault remembers this layout. It only needs to know "+strings.Join(open, ", and ")+".", true
	} else if q.Cause != nil && refused == nil {
		view.Error = server.ProblemOf(q.Cause).Detail
	}
	if m.Has(layout.OutcomeClue) {
		view.ClueHint = "(filled) stands for the rows that have something under “" + list(m, layout.OutcomeClue) + "”, and (empty) for those with nothing or zero."
	}
	view.Columns, view.RareColumns = columnViews(sheet, m)
	return server.Render(w, r, status, pages.Choices(view))
}

func draftView(d *draft) pages.Draft {
	return pages.Draft{
		URL: draftPath(d.Token), Name: cmp.Or(d.FileName, "Unnamed file"),
		Until: d.Until.In(server.HomeSite(d.directory, d.directory.Sites()).Zone).Format("15:04"),
	}
}

func list(m layout.Mapping, fields ...layout.Field) string {
	var names []string
	for _, field := range fields {
		names = append(names, m.Columns[field]...)
	}
	return strings.Join(names, " + ")
}

func noSiteLabel(q *layout.QuestionError) string {
	switch {
	case q.Placed:
		return "As the file shows"
	case q.Mapping.Has(layout.To, layout.OwnLine):
		return "None: its numbers are not yet any site's"
	default:
		return "Choose"
	}
}

func zonesOf(directory *practice.Directory) []string {
	zones := []string{"UTC"}
	for _, site := range directory.Sites() {
		zones = append(zones, site.Zone.String())
	}
	slices.Sort(zones)
	return slices.Compact(zones)
}

func columnViews(sheet *layout.Sheet, m layout.Mapping) (usual, rare []pages.Column) {
	options := []templates.Option{{Label: "None"}}
	for _, name := range sheet.Names {
		options = append(options, templates.Option{Value: name, Label: name})
	}
	for _, f := range layout.Fields {
		chosen := append(slices.Clone(m.Columns[f.Field]), "", "")
		add := func(isRare bool, label, hint, chosen string) {
			c := pages.Column{Name: string(f.Field), Label: label, Hint: hint, Choice: templates.Choice{Options: options, Chosen: chosen}}
			if isRare {
				rare = append(rare, c)
			} else {
				usual = append(usual, c)
			}
		}
		// Whatever is in use stays in sight, since it is about to be confirmed.
		add(f.Rare && chosen[0] == "", f.Title, f.Hint, chosen[0])
		if f.Second != "" {
			add(f.Field != layout.StartedAt && chosen[1] == "", f.Second, "", chosen[1])
		}
	}
	return usual, rare
}

var (
	outcomeMeanings = []templates.Option{
		{Label: "Choose"},
		{Value: string(call.Answered), Label: "A person answered"},
		{Value: string(call.Abandoned), Label: "Hung up waiting"},
		{Value: string(call.Voicemail), Label: "Sent to voicemail"},
		{Value: string(call.Missed), Label: "Missed: rang out or busy"},
		{Value: string(call.Menu), Label: "Ended in the menu"},
		{Value: string(call.Unknown), Label: "It does not say how it ended"},
		{Value: layout.Skip, Label: "Not a call: leave it out"},
	}
	directionMeanings = []templates.Option{
		{Label: "Choose"},
		{Value: string(call.Inbound), Label: "A call to you"},
		{Value: string(call.Outbound), Label: "A call that you made"},
		{Value: string(call.Internal), Label: "A call between staff"},
		{Value: layout.Skip, Label: "Not a call: leave it out"},
	}
	meanings = map[layout.Field][]templates.Option{layout.Outcome: outcomeMeanings, layout.Direction: directionMeanings}
)

func wordViews(field layout.Field, words []layout.Word) (views []pages.Word) {
	for _, w := range words {
		view := pages.Word{
			Field: string(field), Text: w.Text, Rows: templates.CountOf(w.Rows, "row"),
			Choice: templates.Choice{Options: meanings[field], Chosen: cmp.Or(w.Meaning, w.Proposed)},
		}
		switch {
		case w.Meaning != "":
		case w.Proposed != "":
			view.State = templates.Badge{Text: "Suggested", Tone: templates.Busy}
		default:
			view.State = templates.Badge{Text: "Needs an answer", Tone: templates.Warn}
		}
		views = append(views, view)
	}
	return views
}

func (h *Handlers) choose(w http.ResponseWriter, r *http.Request, d *draft) error {
	m, err := readMapping(r.PostForm, d.Mapping)
	if err == nil {
		err = h.drafts(d.viewer).Choose(r.Context(), d.Draft, m)
	}
	if err != nil {
		return err
	}
	return server.Redirect(w, r, draftPath(d.Token)+"/preview")
}

// readMapping reads the form. A word's meaning counts only if the form showed it for the columns that are now chosen.
func readMapping(form url.Values, before layout.Mapping) (layout.Mapping, error) {
	m, opts := layout.NewMapping(), readOptions(form)
	for _, f := range layout.Fields {
		if names := slices.DeleteFunc(form[string(f.Field)+"_column"], func(name string) bool { return name == "" }); len(names) > 0 {
			m.Columns[f.Field] = slices.Compact(names)
		}
	}
	m = m.Over(before)
	m.Zone, m.Site, m.DateOrder, m.Region, m.KeepsSite = opts.Zone, opts.Site, opts.DateOrder, opts.Region, form.Has("keeps_site") && opts.Site != ""
	now := map[layout.Field]string{layout.Outcome: list(m, layout.Outcome, layout.OutcomeClue), layout.Direction: list(m, layout.Direction)}
	var errs []error
	for field, columns := range now {
		words, said := form[string(field)+"_word"], form[string(field)+"_meaning"]
		if form.Get(string(field)+"_of") != columns || len(words) != len(said) {
			continue
		}
		for i, word := range words {
			if m.Unexplain(field, word); said[i] != "" {
				errs = append(errs, m.Explain(field, word, said[i]))
			}
		}
	}
	return m, errors.Join(errs...)
}
