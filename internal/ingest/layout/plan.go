package layout

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"callvault/internal/platform/scratch"
	"callvault/internal/platform/table"
	"callvault/internal/practice"
	"callvault/internal/provider/calllog"
)

// Request is what came with a file.
type Request struct {
	// Columns and Words are as typed: FIELD=HEADER, and WORD=OUTCOME.
	Columns, Words []string
	// Chosen is a whole mapping that a person has looked over. It stands in place of all else.
	Chosen *Mapping
	// Ask has the file's layout proposed, even if it is known.
	Ask        bool
	Remembered []Remembered

	Zone, Site, DateOrder, Region string
}

// options returns a mapping that has only the request's options.
func (req Request) options() Mapping {
	m := NewMapping()
	m.Zone, m.Site, m.DateOrder, m.Region = req.Zone, req.Site, req.DateOrder, req.Region
	return m
}

// Plan is how one file is read.
type Plan struct {
	Mapping
	Layout *calllog.Layout
	hash   []byte
	// From is the remembered layout that the file was read by, if nobody has said anything new.
	From *Remembered
	// OwnColumns means that just those columns are read that Callvault's own CSV would read. Rows are then taken
	// in the same way, since one without an id is known by what it says, and may have been imported as that.
	OwnColumns bool
}

// Known tries a file as one of the known formats.
type Known struct {
	// Open gives their refusal of its header or its shape, if any.
	Open func() error
	// ReadsAsOwn reports whether all of it is good as Callvault's own CSV, with a mapping's zone, site, order of dates and country.
	ReadsAsOwn func(Mapping) bool
}

// Choose returns the plan for a file, or nil for one that is left to the known formats.
// While anything is unconfirmed, the error is a *QuestionError.
func Choose(file *table.File, req Request, directory *practice.Directory, known Known) (*Plan, error) {
	told := req.Chosen != nil || len(req.Columns)+len(req.Words) > 0
	insisted := told || req.Ask
	if !insisted && len(req.Remembered) == 0 && known.Open() == nil {
		return nil, nil
	}
	s, err := Find(file)
	if err != nil && insisted {
		return nil, err
	}
	var earlier *Remembered
	if i := slices.IndexFunc(req.Remembered, func(r Remembered) bool { return s != nil && bytes.Equal(r.hash, s.hash()) }); i >= 0 {
		earlier = &req.Remembered[i]
	}
	if !insisted && (s == nil || (earlier == nil || s.header == 0) && !s.isUnknown(known.Open())) {
		return nil, nil
	}
	if !insisted && earlier != nil && s.hasOwnColumns(earlier.Mapping) && earlier.keepsOwnWords() {
		m := req.options()
		if earlier.Doubted && known.ReadsAsOwn(m) {
			return nil, nil
		}
		if m = m.Over(earlier.ForNextFile(directory, req.Site)); !earlier.Doubted && known.ReadsAsOwn(m) {
			return &Plan{Mapping: m, Layout: calllog.Own, hash: s.hash(), From: earlier, OwnColumns: true}, nil
		}
	}
	if err := s.ReadFirst(); err != nil {
		return nil, err
	}
	if !insisted && earlier == nil && !s.Dated {
		return nil, nil // Its rows were read only for a fault in them, which would be why no date was found.
	}
	m, confirmed, err := s.mappingFor(req, earlier, directory)
	if err != nil {
		return nil, err
	}
	q := s.Ask(file, m, directory)
	if q.Cause != nil && errors.Is(q.Cause, scratch.ErrDisk) {
		return nil, q.Cause
	}
	// What the file shows outranks what an earlier one did.
	m.DateOrder = cmp.Or(req.DateOrder, q.ShownOrder, m.DateOrder)
	q.Mapping, q.Earlier, q.Unconfirmed, q.repeatsColumns = m, earlier, !confirmed, !confirmed || len(req.Columns) > 0
	if !confirmed || q.Cause != nil || len(q.Open()) > 0 {
		return nil, q
	}
	plan := &Plan{Mapping: m, hash: s.hash(), OwnColumns: s.hasOwnColumns(m)}
	plan.Layout = s.layoutOf(m, func(t *calllog.Table, yield func(calllog.Row) error) error {
		return m.read(q.Findings, plan.OwnColumns, t, yield)
	})
	if !told {
		plan.From = earlier
	}
	// An export must go on being read whole, with its ids and marks.
	if !slices.ContainsFunc(calllog.Columns, func(name string) bool { return s.index(name) < 0 }) {
		plan.hash = nil
	}
	return plan, nil
}

// isUnknown reports whether the sheet is one that the known formats have nothing useful to say of.
func (s *Sheet) isUnknown(refused error) bool {
	own := s.ownColumns()
	return errors.Is(refused, calllog.ErrNoLayout) || refused != nil && own[StartedAt] != "" && own[Outcome] == ""
}

// hasOwnColumns reports whether a mapping reads just the columns that Callvault's own CSV would, each for its own field.
func (s *Sheet) hasOwnColumns(m Mapping) bool {
	own := s.ownColumns()
	return m.Has(StartedAt) && m.Has(Outcome) && !slices.ContainsFunc(Fields, func(f FieldInfo) bool {
		if name := own[f.Field]; name != "" && slices.Contains(calllog.Columns, string(f.Field)) {
			return len(m.Columns[f.Field]) != 1 || s.index(m.Columns[f.Field][0]) != s.index(name)
		}
		return m.Has(f.Field)
	})
}

// mappingFor lays what was asked over what is remembered. Its columns are a proposal unless confirmed is set.
func (s *Sheet) mappingFor(req Request, earlier *Remembered, directory *practice.Directory) (m Mapping, confirmed bool, err error) {
	if req.Chosen != nil {
		return *req.Chosen, true, nil
	}
	m = req.options()
	// Files with no header have only their width in common.
	trusted := earlier != nil && !earlier.Doubted && s.header > 0
	if err := m.explainAll(req.Words); err != nil {
		return m, false, err
	}
	if m.Columns, err = s.nameColumns(req.Columns); err != nil {
		return m, false, err
	}
	switch {
	case len(req.Columns) > 0:
		confirmed = true
	case earlier != nil:
		m.Columns, confirmed = earlier.Columns, trusted
	case len(req.Words) > 0 && m.Has(StartedAt) && m.Has(Outcome):
		confirmed = true // The headers are Callvault's own.
	default:
		m.Columns = s.proposeColumns(directory)
	}
	// Nothing of a layout that is only proposed may slip into an import beside what was typed.
	if earlier != nil && (trusted || !confirmed) {
		m = m.Over(earlier.ForNextFile(directory, req.Site))
	}
	return m, confirmed && !req.Ask, nil
}
