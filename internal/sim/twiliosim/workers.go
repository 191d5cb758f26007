package twiliosim

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"callvault/internal/call/staff"
	"callvault/internal/sim"
)

// Workforce is how a workspace's workers are set up, and what Twilio's documentation leaves open about them.
type Workforce struct {
	// OwnActivities gives the activities names that the practice made up.
	OwnActivities bool
	// CallsChangeActivity moves a worker to an unavailable activity during a call, as a workspace without multitasking does.
	CallsChangeActivity bool
	// NoActivityNames leaves the name of the activity and the worker's version out of an event.
	NoActivityNames bool
}

var (
	usualActivities = map[staff.State]string{staff.Free: "Available", staff.Talking: "Busy", staff.Away: "Break", staff.Offline: "Offline"}
	ownActivities   = map[staff.State]string{staff.Free: "Front desk", staff.Talking: "With a caller", staff.Away: "Scanning letters", staff.Offline: "Gone home"}
)

func onPhone(s staff.State) bool { return s == staff.Ringing || s == staff.Talking }

func (w Workforce) activity(s staff.State) string {
	switch {
	case onPhone(s) && w.CallsChangeActivity:
		s = staff.Talking
	case onPhone(s):
		s = staff.Free
	}
	if w.OwnActivities {
		return ownActivities[s]
	}
	return usualActivities[s]
}

// StaffWebhooks implements sim.StaffReporter. The tasks are outbound ones, which tell of no caller.
func (a Account) StaffWebhooks(c sim.StaffChange) (hooks []sim.Webhook) {
	stamp := strconv.FormatInt(c.At.UnixMilli(), 10)
	send := func(kind string, more ...string) {
		var f form
		for field := range slices.Chunk(append([]string{
			"WorkspaceSid", workspaceSID, "EventType", kind, "Sid", sid("EV", c.Person, stamp, kind), "TimestampMs", stamp,
			"WorkerSid", sid("WK", c.Person), "WorkerName", c.Person, "AccountSid", accountSID,
		}, more...), 2) {
			f.add(field[0], field[1])
		}
		hooks = append(hooks, sim.Webhook{At: c.At, Name: kind, Body: func() []byte { return f }})
	}
	reservation := func(step string) {
		send("reservation."+step, "TaskChannelUniqueName", "voice", "TaskAttributes", `{"direction":"outbound"}`)
	}
	switch {
	case c.State == staff.Ringing:
		reservation("created")
	case c.State == staff.Talking:
		reservation("accepted")
	case c.Was == staff.Ringing:
		reservation("timeout")
	case c.Was == staff.Talking:
		reservation("wrapup")
		reservation("completed")
	}
	if name := a.activity(c.State); name != a.activity(c.Was) {
		fields := []string{"WorkerActivitySid", sid("WA", name)}
		if !a.NoActivityNames {
			fields = append(fields, "WorkerActivityName", name, "WorkerVersion", strconv.FormatInt(c.At.Unix()%1e9, 10))
		}
		send("worker.activity.update", fields...)
	}
	return hooks
}

// PlaceStaff implements sim.StaffCarrier.
func (c *Carrier) PlaceStaff(changes ...sim.StaffChange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, change := range changes {
		c.roster.Add(change)
		if c.account.activity(change.State) != c.account.activity(change.Was) {
			c.activities.Add(change)
		}
		c.outbox.Add(change.Call(), func(sim.Call) []sim.Webhook { return c.account.StaffWebhooks(change) })
	}
}

type routerResource struct {
	SID          string `json:"sid,omitempty"`
	Name         string `json:"friendly_name,omitempty"`
	Available    *bool  `json:"available,omitempty"`
	Activity     string `json:"activity_sid,omitempty"`
	ActivityName string `json:"activity_name,omitempty"`
	ChangedAt    string `json:"date_status_changed,omitempty"`
	Channel      string `json:"task_channel_unique_name,omitempty"`
	Assigned     *int   `json:"assigned_tasks,omitempty"`
}

func (c *Carrier) routeWorkers() {
	serve := func(path, key string, list func(*http.Request, time.Time) []routerResource) {
		c.routes.HandleFunc("GET /v1/Workspaces/"+workspaceSID+path, func(w http.ResponseWriter, r *http.Request) {
			c.mu.Lock()
			defer c.mu.Unlock()
			sim.Reply(w, http.StatusOK, map[string][]routerResource{key: append([]routerResource{}, list(r, c.options.Now())...)})
		})
	}
	serve("/Activities", "activities", c.listActivities)
	serve("/TaskQueues", "task_queues", c.listTaskQueues)
	serve("/Workers", "workers", c.listWorkers)
	serve("/Workers/{sid}/Channels", "channels", c.listChannels)
}

func (c *Carrier) listActivities(*http.Request, time.Time) (list []routerResource) {
	for _, state := range []staff.State{staff.Free, staff.Talking, staff.Away, staff.Offline} {
		name := Workforce{OwnActivities: c.account.OwnActivities, CallsChangeActivity: true}.activity(state)
		list = append(list, routerResource{SID: sid("WA", name), Name: name, Available: new(state == staff.Free)})
	}
	return list
}

func (c *Carrier) listTaskQueues(_ *http.Request, now time.Time) (list []routerResource) {
	for _, p := range c.roster.At(now) {
		if queue := (routerResource{SID: sid("WQ", p.Site.Queue), Name: p.Site.Queue}); queue.Name != "" && !slices.Contains(list, queue) {
			list = append(list, queue)
		}
	}
	return list
}

func (c *Carrier) listWorkers(r *http.Request, now time.Time) (list []routerResource) {
	queue := r.URL.Query().Get("TaskQueueSid")
	for _, p := range c.activities.At(now) {
		if name := c.account.activity(p.State); queue == "" || queue == sid("WQ", p.Site.Queue) {
			list = append(list, routerResource{
				SID: sid("WK", p.Person), Name: p.Person, Available: new(name == c.account.activity(staff.Free)),
				Activity: sid("WA", name), ActivityName: name, ChangedAt: p.At.UTC().Format(time.RFC3339),
			})
		}
	}
	return list
}

func (c *Carrier) listChannels(r *http.Request, now time.Time) []routerResource {
	voice := routerResource{Channel: "voice", Assigned: new(0)}
	if slices.ContainsFunc(c.roster.At(now), func(p sim.StaffChange) bool { return sid("WK", p.Person) == r.PathValue("sid") && onPhone(p.State) }) {
		voice.Assigned = new(1)
	}
	return []routerResource{{Channel: "chat", Assigned: new(1)}, voice}
}
