package calls

// This file answers a subject-access request. A household shares a number, so the manager
// says which listed patient is asking, and which notes are about someone else.

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/internal/insight/caller"
	"callvault/internal/insight/report"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/table"
	"callvault/internal/practice/ignore"
	"callvault/internal/practice/patient"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/calls"
)

const (
	callerPerExport = 20_000
	leftOutWords    = "[The practice left these words out, since they may be about someone else.]"
)

var (
	errExportTooLong = refusal.Invalid("This number has more calls or notes than one file holds. Choose a shorter period, and make a file for each.")
	errListChanged   = refusal.Conflict("The patient list has changed. Go back, reload the page and choose the patient again.")
)

// callerExport is all that a file may draw on.
type callerExport struct {
	callerQuery
	history  caller.History
	patients []patient.Patient
	marks    ignore.Marks
	words    entryWords
}

func (h *CallerHandlers) readExport(r *http.Request, q callerQuery) (e callerExport, err error) {
	e.callerQuery = q
	if e.history, err = h.Callers.Read(r.Context(), q.Query, report.Cursor{}, callerPerExport); err != nil {
		return e, err
	}
	if err := h.auditCaller(r, q.Query, e.history, q.openedBy); err != nil {
		return e, err
	}
	if e.patients, err = h.listedPatients(r.Context(), q); err != nil {
		return e, err
	}
	if e.marks, _, err = h.marksOf(r.Context(), q.Query, q.viewer.Scope); err != nil {
		return e, err
	}
	e.words, err = h.entryWords(r.Context(), q.directory)
	return e, err
}

// isDoubtful reports whether a note is left out unless the manager says otherwise.
func (e callerExport) isDoubtful(a callback.Action) bool { return e.mayNameOthers(a.Text) }

func (e callerExport) mayNameOthers(text string) bool {
	var names []string
	for _, p := range e.patients {
		names = append(names, p.Name)
	}
	return caller.MayNameOthers(text, names)
}

func omitField(a callback.Action) string { return "omit-" + strconv.FormatInt(a.ID, 10) }

// patientKey tells a household's members apart in a sealed search, which has no room for every name and id.
func patientKey(p patient.Patient) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(p.Name+"\x00"+p.ID)))
}

func (h *CallerHandlers) reviewExport(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := h.readCallerQuery(r, v)
	if err != nil {
		return h.askForNumber(w, r, q, err)
	}
	e, err := h.readExport(r, q)
	if err != nil {
		return err
	}
	view := pages.CallerExportView{
		Frame: h.PageFrame(v, templates.SectionCalls, "Export for the patient"), BackURL: q.address.At("/caller"),
		Number: q.spelled(), Period: q.period(), Form: q.form(), Calls: len(e.history.Calls), TooLong: !e.history.Whole(), AllSites: q.seesAllSites(),
	}
	for _, p := range e.patients {
		sealed, err := h.sealSearch(r, patientKey(p))
		if err != nil {
			return err
		}
		view.Patients = append(view.Patients, templates.Option{Value: sealed, Label: spellPatient(p)})
	}
	for _, a := range slices.Backward(e.history.Actions) {
		if view.Reviewed = max(view.Reviewed, a.ID); a.Text != "" {
			view.Notes = append(view.Notes, pages.ReviewedNote{
				Field: omitField(a), Text: a.Text, Doubtful: e.isDoubtful(a),
				Byline: e.words.people.Of(a.By) + ", " + format.Minute(a.At, q.directory.Site(a.SiteID)),
			})
		}
	}
	return server.Render(w, r, http.StatusOK, pages.CallerExport(view))
}

func spellPatient(p patient.Patient) string {
	if p.ID == "" {
		return p.Name
	}
	return p.Name + " (ID " + p.ID + ")"
}

func (h *CallerHandlers) accessExport(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := h.readCallerQuery(r, v)
	if err != nil {
		return h.askForNumber(w, r, q, err)
	}
	e, err := h.readExport(r, q)
	if err != nil {
		return err
	}
	if !e.history.Whole() {
		return errExportTooLong
	}
	var asker string
	if sealed := q.params.Get("patient"); sealed != "" {
		key, err := h.unseal(r, sealed)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(e.patients, func(p patient.Patient) bool { return patientKey(p) == key })
		if i < 0 {
			return errListChanged
		}
		asker = spellPatient(e.patients[i])
	}
	statement, err := h.statement(r.Context(), q)
	if err != nil {
		return err
	}

	var file bytes.Buffer
	out := table.NewWriter(&file, []string{"Date", "Time", "Site", "What", "Result", "Waited (seconds)", "Talked (seconds)", "Staff", "Details", "Note"})
	for _, row := range slices.Concat(e.entryRows(), e.markRows(), e.aboutRows(asker, statement)) {
		_ = out.Write(row) // Close reports a failure.
	}
	if err := out.Close(); err != nil {
		return fmt.Errorf("write a caller's export: %w", err)
	}
	name := "phone-record-" + server.HomeSite(q.directory, q.Sites).Day(h.Now()).String() + ".csv"
	w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
	server.Send(w, http.StatusOK, "text/csv; charset=utf-8", file.Bytes())
	return nil
}

func (e callerExport) entryRows() (rows [][]string) {
	// A note that came after the review, or a file asked for without one, goes by the same rule as the review's ticks.
	reviewed, _ := strconv.ParseInt(e.params.Get("reviewed"), 10, 64)
	seconds := func(shown string, s *int32) string {
		if shown == "" {
			return ""
		}
		return strconv.Itoa(int(*s))
	}
	for _, entry := range e.history.Entries() {
		row, wait, talk := e.words.entry(entry), "", ""
		if c := entry.Call; c != nil {
			wait, talk = seconds(row.Wait, c.WaitS), seconds(row.Talk, c.TalkS)
		} else if a := *entry.Action; a.Text != "" && (e.params.Has(omitField(a)) || a.ID > reviewed && e.isDoubtful(a)) {
			row.Note = leftOutWords
		}
		day := e.directory.Site(entry.SiteID).Day(entry.At)
		rows = append(rows, []string{day.String(), row.Time, row.Site, row.What, row.Outcome.Text, wait, talk, row.Who, row.Detail, row.Note})
	}
	return rows
}

// aboutRows follow the entries in the same columns, so that the file is one table.
func (e callerExport) aboutRows(asker string, s pages.Statement) (rows [][]string) {
	add := func(site, text string) {
		rows = append(rows, []string{"", "", site, "About this file", "", "", "", "", text, ""})
	}
	add("", "It has the calls from and to "+e.spelled()+", and what staff recorded about them. Period: "+e.period()+". Made on "+s.Made+".")
	if asker != "" {
		add("", "The practice’s patient list has "+asker+" under this number.")
	}
	add("", s.Verdict.Text)
	for _, site := range s.Sites {
		text := []string{"Phone system: " + site.Systems + "."}
		for _, line := range site.Standings {
			text = append(text, line.Standing.Text+": "+line.Days+".")
		}
		add(site.Site, strings.Join(text, " "))
	}
	for _, text := range slices.Concat(s.Incidents, s.Limits) {
		add("", text)
	}
	add("", "It has no voicemail or recording. The phone company holds those, and the practice may also hold the phone company’s technical reports of these calls.")
	return rows
}
