package server

import (
	"net/http"

	"callvault/internal/auth"
)

type reportJSON struct {
	Inbound        int64    `json:"inbound"`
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
}

func (s *Server) apiReport(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	params, err := readAPIParams(r, "site", "from", "to")
	if err != nil {
		return err
	}
	directory, err := s.Practice.Refresh(r.Context(), s.Queries)
	if err != nil {
		return err
	}
	in, err := params.callRange(directory, v)
	if err != nil {
		return err
	}
	f, err := s.Reports.Figures(r.Context(), in)
	if err != nil {
		return err
	}
	return sendJSON(w, http.StatusOK, reportJSON{
		Inbound: f.Inbound(), InProgress: f.InProgress,
		Answered: f.Answered, Abandoned: f.Abandoned, Voicemail: f.Voicemail,
		Missed: f.Missed, Menu: f.Menu, Unknown: f.Unknown,
		ServiceLevel: f.ServiceLevel(), AbandonRate: f.AbandonRate(),
		MeanWaitS: f.MeanWaitS(), MeanTalkS: f.MeanTalkS(),
		AnsweredBands: f.AnsweredBands, AbandonedBands: f.AbandonedBands, WaitUnknown: f.WaitUnknown,
	})
}
