package ringcentralsim

import (
	"cmp"
	"slices"
	"strconv"

	"callvault/internal/sim"
)

// The types of extension, in RingCentral's words.
const (
	userType  = "User"
	queueType = "Department"
	menuType  = "IvrMenu"
)

// extension is a person, a queue or a menu. The zero value is someone outside.
type extension struct{ kind, name string }

// StaffID returns the extension id of the person with that name.
func StaffID(name string) string { return extension{userType, name}.id() }

func (e extension) id() string {
	if e.kind == "" {
		return ""
	}
	return strconv.FormatUint(1e11+digest(e.kind, e.name)%9e11, 10)
}

// number is what colleagues dial.
func (e extension) number() string { return e.id()[:5] }

func menuOf(line string) extension { return extension{menuType, "Greeting " + line} }

// dialler is who places an outbound call.
func dialler(c *sim.Call) extension {
	return extension{userType, cmp.Or(c.Agent, "Consulting room "+c.Line)}
}

func (a Account) siteOf(c *sim.Call) sim.Office {
	if i := slices.IndexFunc(a.Sites, func(s sim.Office) bool { return s.Line == c.Line }); i >= 0 {
		return a.Sites[i]
	}
	return sim.Office{}
}

// rung lists the people whose phones ring for an inbound call. Any answer comes from the first.
func (a Account) rung(c *sim.Call) []extension {
	site := a.siteOf(c)
	var names []string
	if c.Queue != "" {
		// Two members show all that more would, in fewer events.
		names = append(names, site.Staff...)
		names = append(slices.DeleteFunc(names, func(name string) bool { return name == c.Agent }), c.Queue+" desk")
		if c.Agent != "" {
			names = slices.Insert(names, 0, c.Agent)
		}
		names = names[:min(len(names), 2)]
	}
	for i, phone := range c.Phones {
		switch at := slices.Index(site.Phones, phone); {
		case c.Queue != "":
		case i == 0 && c.Agent != "":
			names = append(names, c.Agent)
		case at >= 0 && at < len(site.Staff):
			names = append(names, site.Staff[at])
		default:
			names = append(names, "Desk "+phone)
		}
	}
	if len(names) == 0 {
		names = []string{cmp.Or(c.Agent, "Desk "+c.Line)}
	}
	people := make([]extension, len(names))
	for i, name := range names {
		people[i] = extension{userType, name}
	}
	return people
}
