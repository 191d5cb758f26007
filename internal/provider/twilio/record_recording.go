package twilio

import "callvault/internal/call"

// recordingRow is a Recording resource.
type recordingRow struct {
	SID      string        `json:"sid"`
	CallSID  string        `json:"call_sid"`
	Source   string        `json:"source"`
	Status   string        `json:"status"`
	Duration quotedSeconds `json:"duration"`
}

// Any other source is a recording of the conversation.
func (r recordingRow) isMessage() bool {
	return r.Source == "RecordVerb" && r.Status == "completed" && r.Duration > 0
}

// It is not settled, since the call can go on after the message.
func (r recordingRow) facts() ([]call.Fact, error) {
	if !r.isMessage() {
		return nil, nil
	}
	return []call.Fact{{Call: r.CallSID, Kind: call.Message, Record: "recording:" + r.SID}}, nil
}
