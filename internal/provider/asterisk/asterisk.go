// Package asterisk reads Asterisk's logs: Master.csv, which has every call, and queue_log, which has
// the true waits of those that queued. A row keeps its stages and Asterisk's id, so that both logs,
// and the files that they were rotated into, make one call in whatever order they are imported.
package asterisk

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/provider/calllog"
)

const (
	// slack is how far two times, each cut to the second, may differ about one moment.
	slack = 2 * time.Second
	// longestCall is far beyond any conversation. A channel that lasts longer was stuck.
	longestCall = 12 * time.Hour
	// maxStages bounds a stored row. A caller who goes round a loop for longer keeps the first stages and the last.
	maxStages = 100
)

// A channel's id is the Unix time of its birth and a counter, after the system's name if it has one.
var channelID = regexp.MustCompile(`^(?:.+-)?(\d{9,10})\.\d+$`)

// birthOf is zero for an id of another form.
func birthOf(id string) time.Time {
	m := channelID.FindStringSubmatch(id)
	if m == nil {
		return time.Time{}
	}
	seconds, _ := strconv.ParseInt(m[1], 10, 64)
	return time.Unix(seconds, 0).UTC()
}

var channelCounter = regexp.MustCompile(`-[0-9a-f]{4,}(;[12])?$`)

// endpointOf gives 101 for PJSIP/101-0000002a, PJSIP/101 and Local/101@from-queue/n. A person's name stays as it is.
func endpointOf(channel string) string {
	_, endpoint, found := strings.Cut(channel, "/")
	if !found {
		return channel
	}
	endpoint, _, _ = strings.Cut(channelCounter.ReplaceAllString(endpoint, ""), "@")
	return endpoint
}

func isExtension(text string) bool {
	return len(text) < phone.LongestExtension && calllog.IsDialled(text)
}

// setStages finishes a row that has its start and direction.
func setStages(row *calllog.Row, stages []call.Stage) {
	if len(stages) > maxStages {
		stages = append(stages[:maxStages/2], stages[len(stages)-maxStages/2:]...)
	}
	for i := range stages {
		for _, t := range []*time.Time{&stages[i].Start, &stages[i].End} {
			if t.Sub(row.StartedAt) > longestCall {
				*t = time.Time{}
			}
		}
	}
	row.SumStages(stages)
	if row.Direction == call.Inbound && isExtension(row.Agent) {
		row.Extension = row.Agent
	}
	if row.ProviderCallID != "" {
		row.Stages = stages
	}
}
