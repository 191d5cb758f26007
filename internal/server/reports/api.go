package reports

import (
	"cmp"
	"net/http"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/insight/report"
	"callvault/internal/insight/trust"
	"callvault/internal/practice/daynote"
	"callvault/internal/server"
)

type figuresJSON struct {
	Inbound        int64    `json:"inbound"`
	LeftOut        int64    `json:"left_out"`
	InProgress     int64    `json:"in_progress"`
	Answered       int64    `json:"answered"`
	Abandoned      int64    `json:"abandoned"`
	Voicemail      int64    `json:"voicemail"`
	Missed         int64    `json:"missed"`
	Menu           int64    `json:"menu"`
	Unknown        int64    `json:"unknown"`
	ServiceLevel   *float64 `json:"service_level"`
	AbandonRate    *float64 `json:"abandon_rate"`
	MeanWaitS      *float64 `json:"mean_wait_s"`
	MeanTalkS      *float64 `json:"mean_talk_s"`
	AnsweredBands  [4]int64 `json:"answered_bands"`
	AbandonedBands [4]int64 `json:"abandoned_bands"`
	WaitUnknown    int64    `json:"wait_unknown"`
	// AnsweredWaitUnknown is the calls that the service level leaves out for want of a wait.
	AnsweredWaitUnknown int64  `json:"answered_wait_unknown"`
	ServiceLevelNote    string `json:"service_level_note,omitempty"`
}

// detailJSON adds what takes a reading of every call, and so comes only on request.
type detailJSON struct {
	figuresJSON
	MedianWaitS      *int32         `json:"median_wait_s"`
	P90WaitS         *int32         `json:"p90_wait_s"`
	Callers          int64          `json:"callers"`
	UnreachedCallers int64          `json:"unreached_callers"`
	Withheld         int64          `json:"withheld"`
	Coverage         []coverageJSON `json:"coverage"`
	Incidents        []incidentJSON `json:"incidents"`
	Closures         []closureJSON  `json:"closures"`
	Targets          []targetJSON   `json:"targets"`
	DayNotes         []dayNoteJSON  `json:"day_notes"`
}

type closureJSON struct {
	Sites  []string `json:"sites"`
	From   string   `json:"from"`
	To     string   `json:"to"`
	Reason string   `json:"reason"`
}

// targetJSON is a run of one site's days that have the same target.
type targetJSON struct {
	Site    string `json:"site"`
	From    string `json:"from"`
	To      string `json:"to"`
	TargetS int32  `json:"target_s"`
	ShortS  int32  `json:"short_s"`
}

// coverageJSON is a run of one site's days that have the same standing.
type coverageJSON struct {
	Site     string          `json:"site"`
	From     string          `json:"from"`
	To       string          `json:"to"`
	Standing report.Standing `json:"standing"`
}

type incidentJSON struct {
	Code   trust.Code    `json:"code"`
	Sites  []string      `json:"sites"`
	From   time.Time     `json:"from"`
	To     *time.Time    `json:"to"`
	Effect report.Effect `json:"effect"`
	Note   string        `json:"note"`
}

func (h *Handlers) apiReport(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	params, directory, err := h.ReadAPIRequest(r, "site", "group", "from", "to", "hours", "detail")
	if err != nil {
		return err
	}
	in, errRange := params.CallRange(directory, v)
	open, errHours := params.Either("hours", "open", "closed")
	detail, errDetail := server.Choice(params, "detail", []string{"1"})
	if err := cmp.Or(errRange, errHours, errDetail); err != nil {
		return err
	}
	if open == nil && detail == "" {
		f, err := h.Reports.Figures(r.Context(), in)
		if err != nil {
			return err
		}
		return server.SendJSON(w, http.StatusOK, figuresAsJSON(f))
	}

	if in.From.IsZero() {
		return server.BadParam("from", "give a first date when asking for `hours` or `detail`")
	}
	dates, err := readDates(in, latestDay(directory, in.Sites, h.Now()))
	if err != nil {
		return err
	}
	question := report.Query{Range: in, Open: open}
	if detail == "" {
		question.SkipCallers, question.Detail = true, report.DaysDetail
	}
	a, err := h.Reports.Analyse(r.Context(), question)
	if err != nil {
		return err
	}
	if detail == "" {
		return server.SendJSON(w, http.StatusOK, figuresAsJSON(a.Figures))
	}
	notes, err := daynote.Between(r.Context(), h.DB, in.Sites, dates.From, dates.To)
	if err != nil {
		return err
	}
	reply := detailOf(a)
	reply.DayNotes = dayNotesAsJSON(notes, directory)
	return server.SendJSON(w, http.StatusOK, reply)
}

func figuresAsJSON(f report.Figures) figuresJSON {
	return figuresJSON{
		Inbound: f.Inbound(), LeftOut: f.LeftOut, InProgress: f.InProgress,
		Answered: f.Answered, Abandoned: f.Abandoned, Voicemail: f.Voicemail,
		Missed: f.Missed, Menu: f.Menu, Unknown: f.Unknown,
		ServiceLevel: f.ServiceLevel(), AbandonRate: f.AbandonRate(),
		MeanWaitS: f.MeanWaitS(), MeanTalkS: f.MeanTalkS(),
		AnsweredBands: f.AnsweredBands, AbandonedBands: f.AbandonedBands, WaitUnknown: f.WaitUnknown,
		AnsweredWaitUnknown: f.Untimed(), ServiceLevelNote: f.ServiceLevelNote(),
	}
}

func detailOf(a *report.Analysis) detailJSON {
	reply := detailJSON{
		figuresJSON: figuresAsJSON(a.Figures), MedianWaitS: a.MedianWaitS, P90WaitS: a.P90WaitS,
		Callers: a.Callers, UnreachedCallers: a.Unreached, Withheld: a.Withheld,
		Coverage: []coverageJSON{}, Incidents: []incidentJSON{}, Closures: closuresOf(a), Targets: targetsOf(a),
	}
	for _, s := range a.Coverage.Sites {
		for i, day := range s.Days {
			if i == 0 || day.Standing != s.Days[i-1].Standing {
				reply.Coverage = append(reply.Coverage, coverageJSON{Site: s.Site.SlugOrUnassigned(), From: day.Date.String(), Standing: day.Standing})
			}
			reply.Coverage[len(reply.Coverage)-1].To = day.Date.String()
		}
	}
	for _, i := range a.Coverage.Incidents {
		incident := incidentJSON{Code: i.Code, From: i.From.UTC(), Effect: i.Effect, Note: i.Note()}
		if !i.Ongoing {
			incident.To = new(i.To.UTC())
		}
		for _, site := range i.Sites {
			incident.Sites = append(incident.Sites, site.Slug)
		}
		reply.Incidents = append(reply.Incidents, incident)
	}
	return reply
}

func closuresOf(a *report.Analysis) []closureJSON {
	list := []closureJSON{}
	for _, c := range a.Closures() {
		closure := closureJSON{From: c.First.String(), To: c.Last.String(), Reason: c.Reason}
		for _, site := range c.Sites {
			closure.Sites = append(closure.Sites, site.Slug)
		}
		list = append(list, closure)
	}
	return list
}

func targetsOf(a *report.Analysis) []targetJSON {
	list := []targetJSON{}
	for _, s := range a.Coverage.Sites {
		if len(s.Days) == 0 {
			continue
		}
		first, last := s.Days[0].Date, s.Days[len(s.Days)-1].Date
		for _, t := range s.Site.TargetsIn(first, last) {
			list = append(list, targetJSON{
				Site: s.Site.SlugOrUnassigned(), From: cmp.Or(t.From, first).String(), To: cmp.Or(t.To, last).String(), TargetS: t.TargetS, ShortS: t.ShortS,
			})
		}
	}
	return list
}
