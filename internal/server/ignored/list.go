package ignored

import (
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"callvault/internal/practice"
	"callvault/internal/practice/ignore"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/ignored"
)

var doneWords = map[string]string{
	"marked": "The number is marked. Its calls have left the figures and the call-back list.",
	"undone": "The mark is undone. The number’s calls count again, and any call-back that it is owed is on the list.",
}

func (h *Handlers) listPage(f *server.Form) error {
	list, err := ignore.List(f.Context(), h.DB, f.Directory, f.Viewer.Scope)
	if err != nil {
		return err
	}
	people, err := h.Accounts.Names(f.Context())
	if err != nil {
		return err
	}
	f.Result.Done = doneWords[f.R.URL.Query().Get("done")]
	view := pages.ListView{Frame: h.PageFrame(f.Viewer, templates.SectionReports, "Numbers that are not patients"), Result: f.Result}
	for _, listed := range list {
		first := listed.Marks[0]
		row := pages.Marked{Number: spell(f, first.Number), Reason: first.Reason, By: people.Of(first.By), When: f.When(first.At)}
		if listed.LastCall != uuid.Nil {
			row.URL = "/caller?call=" + listed.LastCall.String()
		}
		for _, m := range listed.Marks {
			if row.Sites = append(row.Sites, m.Where(f.Directory)); m.Within(f.Viewer.Scope) {
				row.IDs = append(row.IDs, m.ID)
			}
		}
		view.Rows = append(view.Rows, row)
	}
	return f.Render(pages.List(view))
}

func (h *Handlers) undo(f *server.Form) error {
	var ids []int32
	for _, text := range f.R.PostForm["mark"] {
		id, err := strconv.ParseInt(text, 10, 32)
		if err != nil {
			return server.BadParam("mark", "give a mark's id")
		}
		ids = append(ids, int32(id))
	}
	if ids == nil {
		return server.BadParam("mark", "choose a mark to undo")
	}
	list, err := ignore.List(f.Context(), h.DB, f.Directory, f.Viewer.Scope)
	if err != nil {
		return err
	}
	var undone ignore.Marks
	err = h.EditPractice(f.Context(), func(e *practice.Editor) (err error) {
		undone, err = ignore.Undo(f.Context(), e, f.Viewer.Scope, ids)
		return err
	})
	if f.Refuse("Nothing was undone", err) {
		return h.listPage(f)
	}
	if err != nil {
		return err
	}
	server.AuditDetail(f.R, undoneDetail(undone, list, f.Directory))
	return f.Finish(templates.IgnoredPath, "undone")
}

// undoneDetail names the number by one of its calls, since the audit log holds no numbers.
func undoneDetail(undone ignore.Marks, before []ignore.Listed, directory *practice.Directory) string {
	parts := []string{"a number with no calls"}
	i := slices.IndexFunc(before, func(l ignore.Listed) bool { return l.Marks[0].Number == undone[0].Number })
	if i >= 0 && before[i].LastCall != uuid.Nil {
		parts[0] = "the caller of call " + before[i].LastCall.String()
	}
	for _, m := range undone {
		parts = append(parts, m.Where(directory))
	}
	return strings.Join(parts, ", ")
}
