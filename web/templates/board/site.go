package board

// The ids of the fragments that only a site's own page has.
const (
	QueuesID = "queues"
	TalksID  = "talks"
)

// SitePageView is one site in full. Its board holds that site alone.
type SitePageView struct {
	View
	Name     string
	Warns    string
	CallsURL string
	Queues   QueuesView
	Talks    TalksView
	Staff    StaffView
}

// QueuesView is every queue that has a caller now or has had one today.
type QueuesView struct {
	Stale bool
	Rows  []QueueRow
}

// QueueRow is one queue. Empty strings are unknown.
type QueueRow struct {
	Name                         string
	Waiting, Answered, Abandoned string
	Callers                      []CallerView // oldest first
	More                         int
}

// TalksView is who is on a call.
type TalksView struct {
	Stale bool
	Note  string
	Rows  []TalkRow
	More  int
}

// TalkRow is one conversation. It never holds a patient's whole number.
type TalkRow struct {
	Agent      string
	LastDigits string
	Label      string // stands in when there are no digits
	Via        string
	Length     Timer
}
