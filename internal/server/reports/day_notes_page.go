package reports

import (
	"cmp"
	"slices"
	"strconv"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/practice/daynote"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/reports"
)

const (
	dayNotesPath      = "/reports/day-notes"
	dayNoteChangePath = dayNotesPath + "/change"
	dayNoteDeletePath = dayNotesPath + "/delete"

	dayNotesListed = 200
)

var dayNoteDoneWords = map[string]string{"added": "The note is added.", "changed": "The note is saved.", "deleted": "The note is deleted."}

// dayNotesPage lists the notes of the report whose parameters are in the address, latest first.
func (h *Handlers) dayNotesPage(f *server.Form) error {
	q, err := h.readQuery(f.R, f.Viewer)
	if err != nil {
		return err
	}
	notes, err := daynote.Between(f.Context(), h.DB, q.sites, q.From, q.To)
	if err != nil {
		return err
	}
	people, err := h.Accounts.Names(f.Context())
	if err != nil {
		return err
	}
	f.Result.Done = dayNoteDoneWords[f.R.URL.Query().Get("done")]
	sites := slices.DeleteFunc(slices.Clone(q.inScope), func(s practice.Site) bool { return s.ID == call.Unassigned })
	view := pages.DayNotesView{
		Frame: h.PageFrame(f.Viewer, templates.SectionReports, "Notes on a day"), Result: f.Result,
		Lede: q.String() + " · " + q.where(), BackURL: q.url("/reports") + "#report-day-notes",
		AddURL: q.url(dayNotesPath), ChangeURL: q.url(dayNoteChangePath), DeleteURL: q.url(dayNoteDeletePath),
		Sites: templates.Choice{Chosen: cmp.Or(f.Typed("site"), q.kept.Get("site")), Options: format.SiteOptions(sites)},
		Day:   cmp.Or(f.Typed("day"), q.elapsed().To.String()), Today: latestDay(q.directory, q.inScope, q.now).String(),
		TextMax: daynote.TextMax, More: max(len(notes)-dayNotesListed, 0),
	}
	if len(sites) > 1 {
		view.Sites.Options = format.SiteOptions(sites, templates.Option{Label: "Choose a site"})
	}
	if f.Value("id") == "" {
		view.Text = f.Typed("note")
	}
	for _, n := range slices.Backward(notes[view.More:]) {
		row := q.dayNote(n)
		if row.Byline = people.Of(n.By) + ", " + f.When(n.At); f.Value("id") == strconv.Itoa(int(n.ID)) {
			row.Text = f.Typed("note")
		}
		view.Notes = append(view.Notes, row)
	}
	return f.Render(pages.DayNotesPage(view))
}

// editDayNotes serves a form of that page. The edit returns the note that it was about.
func (h *Handlers) editDayNotes(done string, edit func(*server.Form) (daynote.Note, error)) server.Handler {
	return h.WithForm(func(f *server.Form) error {
		q, err := h.readQuery(f.R, f.Viewer)
		if err != nil {
			return err
		}
		n, err := edit(f)
		if f.Refuse("The note was not "+done, err) {
			return h.dayNotesPage(f)
		}
		if err != nil {
			return err
		}
		site := f.Directory.Site(n.SiteID)
		server.AuditDetail(f.R, "site "+site.Slug+", "+n.Day.String())
		// The page that follows must show the note.
		if q.From.After(n.Day) || n.Day.After(q.To) {
			q = q.over(report.MonthOf(n.Day))
		}
		if !slices.Contains(practice.IDs(q.sites), site.ID) {
			q = q.at(site)
		}
		return server.Redirect(f.W, f.R, q.url(dayNotesPath, "done", done))
	})
}

func (h *Handlers) wordsOf(f *server.Form) daynote.Words {
	return daynote.Words{Text: f.Trimmed("note"), By: f.Viewer.Name, At: h.Now()}
}

func (h *Handlers) addDayNote(f *server.Form) (n daynote.Note, err error) {
	if n.Day, err = practice.ParseDate(f.Trimmed("day")); err != nil {
		return n, refusal.Invalid("choose a day")
	}
	if f.Trimmed("site") == "" {
		return n, refusal.Invalid("choose a site")
	}
	site, err := server.OwnSite(f.Directory, f.Viewer, f.Trimmed("site"))
	if err != nil {
		return n, err
	}
	n.SiteID = site.ID
	return n, daynote.Add(f.Context(), h.DB, site, n.Day, h.wordsOf(f))
}

func (h *Handlers) postedDayNote(f *server.Form) (daynote.Note, error) {
	id, err := strconv.ParseInt(f.Value("id"), 10, 32)
	if err != nil {
		return daynote.Note{}, server.BadParam("id", "give a note's id")
	}
	return daynote.Find(f.Context(), h.DB, f.Viewer.Scope, int32(id))
}

func (h *Handlers) changeDayNote(f *server.Form) (daynote.Note, error) {
	n, err := h.postedDayNote(f)
	if err != nil {
		return n, err
	}
	return n, n.Change(f.Context(), h.DB, h.wordsOf(f))
}

func (h *Handlers) deleteDayNote(f *server.Form) (daynote.Note, error) {
	n, err := h.postedDayNote(f)
	if err != nil {
		return n, err
	}
	return n, n.Delete(f.Context(), h.DB)
}
