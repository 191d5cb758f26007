package calls

// This file shows which calls are from numbers that are marked as not a patient.

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/caller"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/practice/ignore"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/calls"
)

// The filter by marks, and what it takes.
const (
	leftOutParam = "left_out"
	leftOutOnly  = "only"
	leftOutNone  = "none"
)

// Counted narrows an address to the calls that figures count.
func (a Address) Counted() Address { return a.With(leftOutParam, leftOutNone) }

// LeftOutLink counts and opens the calls that the figures leave out.
func (c Set) LeftOutLink() templates.Value {
	return c.Opens(templates.CountOf(c.LeftOut, "call"), c.LeftOut, "left out", leftOutParam, leftOutOnly)
}

// tagLeftOut takes a row for each call.
func (h *Handlers) tagLeftOut(ctx context.Context, calls []report.Record, rows []pages.Row) error {
	numbers := make([]string, len(calls))
	for i, c := range calls {
		numbers[i] = c.From
	}
	marks, err := ignore.Of(ctx, h.DB, numbers...)
	for i, c := range calls {
		_, rows[i].LeftOut = marks.On(c.Call)
	}
	return err
}

// callMark is the notice on the page of a call that is left out.
func (h *Handlers) callMark(ctx context.Context, c call.Call, directory *practice.Directory, v auth.Viewer) (templates.MarkNotice, error) {
	marks, err := ignore.Of(ctx, h.DB, c.From)
	m, marked := marks.On(c)
	if !marked {
		return templates.MarkNotice{}, err
	}
	return h.markNotice(ctx, ignore.Marks{m}, directory, v.Role.AtLeast(auth.Manager))
}

func (h *Handlers) markNotice(ctx context.Context, marks ignore.Marks, directory *practice.Directory, changeable bool) (templates.MarkNotice, error) {
	notice := templates.MarkNotice{Changeable: changeable}
	if len(marks) == 0 {
		return notice, nil
	}
	people, err := h.Accounts.Names(ctx)
	for _, m := range marks {
		line := m.Where(directory) + ", by " + people.Of(m.By) + " on " + format.Date(directory.Site(m.SiteID).Day(m.At))
		if m.Reason != "" {
			line += ": “" + m.Reason + "”"
		}
		notice.Lines = append(notice.Lines, line)
	}
	return notice, err
}

// marksOf is a caller's marks in scope, and one of their calls. It tells of a mark
// for all sites by the rule of ignore.List, or any number could be looked up.
func (h *CallerHandlers) marksOf(ctx context.Context, q caller.Query, scope practice.Scope) (ignore.Marks, uuid.UUID, error) {
	known, err := h.Callers.AnyCall(ctx, q)
	if err != nil {
		return nil, known, err
	}
	marks, err := ignore.Of(ctx, h.DB, q.Number)
	return slices.DeleteFunc(marks.Touching(scope), func(m ignore.Mark) bool { return known == uuid.Nil && !m.Within(scope) }), known, err
}

// addMarks shows a caller's marks on their page, or else offers to make one.
func (h *CallerHandlers) addMarks(ctx context.Context, q callerQuery, view *pages.CallerView) error {
	marks, known, err := h.marksOf(ctx, q.Query, q.viewer.Scope)
	if err != nil {
		return err
	}
	if len(marks) == 0 && known != uuid.Nil && ignore.CheckNumber(q.Number) == nil {
		view.MarkURL = Address{"call": {known.String()}}.At(templates.IgnorePath)
	}
	view.Mark, err = h.markNotice(ctx, marks, q.directory, true)
	return err
}

func (e callerExport) markRows() (rows [][]string) {
	for _, m := range e.marks {
		reason, at := m.Reason, m.At.In(e.directory.Site(m.SiteID).Zone)
		if e.mayNameOthers(reason) {
			reason = leftOutWords
		}
		rows = append(rows, []string{
			practice.DateOf(at).String(), at.Format("15:04:05"), m.Where(e.directory), "Marked as not a patient", "", "", "",
			e.words.people.Of(m.By), "Calls from this number are left out of the practice’s figures and its call-back list.", reason,
		})
	}
	return rows
}

type markJSON struct {
	Site   *string `json:"site"`
	Reason string  `json:"reason"`
	By     string  `json:"by"`
	At     *string `json:"at"`
}

func marksAsJSON(marks ignore.Marks, directory *practice.Directory) []markJSON {
	list := make([]markJSON, len(marks))
	for i, m := range marks {
		list[i] = markJSON{Site: server.NullText(directory.Site(m.SiteID).Slug), Reason: m.Reason, By: m.By, At: server.NullTime(m.At)}
	}
	return list
}
