package call

// callbackFlags is what decides, beside its outcome, whether a call leaves somebody owed a call.
type callbackFlags struct{ blocked, stranded, machine bool }

func (m *callbackFlags) note(f Fact) {
	m.blocked, m.stranded, m.machine = m.blocked || f.Blocked, m.stranded || f.Stranded, m.machine || f.Machine
}

// apply flags an ended call, as far as its direction and outcome allow.
func (m callbackFlags) apply(c *Call) {
	inbound := c.Direction == Inbound
	c.Stranded = m.stranded && inbound && c.Outcome == Answered
	c.Machine = m.machine && c.Direction == Outbound
	// One person may block a caller whom a colleague then answers, or who leaves a message.
	if c.Blocked = m.blocked && inbound && c.Outcome != Answered && c.Outcome != Voicemail; c.Blocked {
		c.Outcome = Missed
	}
}
