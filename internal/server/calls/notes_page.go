package calls

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/insight/callback"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/callbacks"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/calls"
)

// notesAddress keeps only what the search of notes takes. Its words are sealed as a number is.
func notesAddress(p server.Params) Address {
	a := Address{}
	for _, name := range []string{"words", "group", "site", "from", "to"} {
		if p.Get(name) != "" {
			a[name] = p.Values[name]
		}
	}
	return a
}

func (h *CallerHandlers) searchNotes(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	params, err := server.ReadQueryOrForm(r)
	if err != nil {
		return err
	}
	address := notesAddress(params).With("words")
	if typed := strings.TrimSpace(params.Get("words")); typed != "" {
		sealed, err := h.sealSearch(r, typed)
		if err != nil {
			return err
		}
		address = address.With("words", sealed)
	}
	return server.Redirect(w, r, address.At("/notes"))
}

func (h *CallerHandlers) notesPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	params, err := server.ReadParams(r)
	if err != nil {
		return err
	}
	directory, err := h.Directory(r.Context())
	if err != nil {
		return err
	}
	view := pages.NotesView{
		Frame: h.PageFrame(v, templates.SectionCallbacks, "Search notes"), From: params.Get("from"), To: params.Get("to"), Length: callback.SearchLength,
	}
	if sites := directory.InScope(v.Scope); len(sites) > 1 {
		view.Site = templates.Choice{Chosen: params.Get("site"), Options: format.SiteOptions(sites, templates.Option{Label: "All your sites"})}
	}
	view.Region = server.RegionChoice(directory, v.Scope, params.Get("group"))
	status := http.StatusOK
	if err := h.findNotes(r, v, params, directory, &view); err != nil {
		switch status = server.ProblemOf(err).Status; {
		case errors.Is(err, errSearchEnded):
			view.Result.Error = "A search works only for the person who made it, until they sign out. Type the words again."
		case errors.Is(err, report.ErrDatesReversed):
			view.Result.Error = "Choose a From date that is on or before the To date."
		case errors.Is(err, callback.ErrBadSearch):
			view.Result.Error = format.Sentence(err.Error())
		default:
			return err
		}
	}
	return server.Render(w, r, status, pages.Notes(view))
}

func (h *CallerHandlers) findNotes(r *http.Request, v auth.Viewer, params server.Params, directory *practice.Directory, view *pages.NotesView) (err error) {
	if params.Get("words") != "" {
		if view.Words, err = h.unseal(r, params.Get("words")); err != nil {
			return err
		}
	}
	in, err := params.CallRange(directory, v)
	if err != nil {
		return err
	}
	if view.Words == "" {
		view.Foot.Empty = templates.Empty{Title: "Search what staff wrote", Advice: "Type a word or two from a call-back’s note, such as “prescription”."}
		return nil
	}
	page, err := strconv.ParseUint(cmp.Or(params.Get("page"), "1"), 10, 16)
	if err != nil || page == 0 {
		return server.BadParam("page", "give a whole number from 1")
	}
	found, err := h.Callers.Callbacks.SearchNotes(r.Context(), view.Words, in.Periods(h.Now()), int32(page-1)*callbacks.PerPage, callbacks.PerPage)
	if err != nil {
		return err
	}
	server.AuditDetail(r, fmt.Sprintf("found %s%s", templates.CountOf(found.Total, "note"), auditDates(in)))
	words, err := h.entryWords(r.Context(), directory)
	if err != nil {
		return err
	}
	for _, a := range found.Notes {
		site := directory.Site(a.SiteID)
		row := pages.FoundNote{CallerEntry: words.action(a), Number: cmp.Or(format.Number(a.Number, format.PracticeLine(call.Call{SiteID: a.SiteID}, directory)), "Withheld")}
		row.Time, row.Site, row.URL = format.Minute(a.At, site), site.Name, "/calls/"+a.CallID.String()
		if phone.IsNumber(a.Number) {
			// Sealed, since the note's call may be another site's, or long gone.
			sealed, err := h.sealSearch(r, a.Number)
			if err != nil {
				return err
			}
			row.URL = Address{"search": {sealed}}.At("/caller")
		}
		view.Rows = append(view.Rows, row)
	}
	view.Total = found.Total
	view.Foot = callbacks.Foot(int(page), found.Total > int64(page)*callbacks.PerPage, func(page int) string {
		return notesAddress(params).With("page", strconv.Itoa(page)).At("/notes")
	})
	if len(view.Rows) == 0 {
		view.Foot.Empty = templates.Empty{Title: "No note has all of those words", Advice: "Try fewer words, or only the start of one, or other dates."}
	}
	return nil
}
