package report

// This file holds what calls are added into, one at a time or from a rollup.

import (
	"math/bits"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/rollup"
	"callvault/internal/practice"
)

// tally is some calls of one site, cut in several ways. A part that is nil is not kept.
type tally struct {
	days           map[practice.Date]*Figures
	week           *[7][HalfHours]Figures
	waits          *waitCounts
	queues, people map[string]*Figures    // by id; people have only the calls that they answered
	answering      map[string]halfHourSet // by person's id
}

// halfHourSet has a bit for each half hour of the clock.
type halfHourSet uint64

func wholeTally() *tally {
	return (&tally{
		days: map[practice.Date]*Figures{}, waits: &waitCounts{},
		queues: map[string]*Figures{}, people: map[string]*Figures{}, answering: map[string]halfHourSet{},
	}).withWeek()
}

func (t *tally) withWeek() *tally {
	if t.week == nil {
		t.week = new([7][HalfHours]Figures)
	}
	return t
}

func figuresIn[K comparable](all map[K]*Figures, key K) *Figures {
	f := all[key]
	if f == nil {
		f = &Figures{}
		all[key] = f
	}
	return f
}

func (t *tally) count(c *inboundCall) {
	if t.days != nil {
		figuresIn(t.days, c.day.date).count(c)
	}
	if t.week != nil {
		t.week[c.wall.weekday()][c.wall.halfHour()].count(c)
	}
	if t.queues != nil && !c.leftOut {
		figuresIn(t.queues, c.queue).count(c)
	}
	if c.leftOut || c.outcome != call.Answered {
		return
	}
	if t.waits != nil && c.waitS >= 0 {
		t.waits.add(c.waitS, 1)
	}
	if t.people != nil {
		figuresIn(t.people, c.agent).count(c)
	}
	if t.answering != nil && c.agent != "" {
		t.answering[c.agent] |= 1 << c.wall.halfHour()
	}
}

// encode writes a whole tally, each part so that decode can pass over it.
func (t *tally) encode() (e rollup.Encoder) {
	var days, week, answering rollup.Encoder
	days.Int(int64(len(t.days)))
	for date, f := range t.days {
		days.Int(int64(date.Year*10000 + int(date.Month)*100 + date.Day))
		f.encode(&days)
	}
	for weekday := range t.week {
		var busy halfHourSet
		var slots rollup.Encoder
		for i := range t.week[weekday] {
			if f := &t.week[weekday][i]; *f != (Figures{}) {
				busy |= 1 << i
				f.encode(&slots)
			}
		}
		week.Int(int64(busy))
		week = append(week, slots...)
	}
	answering.Int(int64(len(t.answering)))
	for id, when := range t.answering {
		answering.Bytes([]byte(id))
		answering.Int(int64(when))
	}
	for _, part := range []rollup.Encoder{days, week, t.waits.encode(), encodeNamed(t.queues), encodeNamed(t.people), answering} {
		e.Bytes(part)
	}
	return e
}

// decode adds what encode wrote.
func (t *tally) decode(d *rollup.Decoder) {
	d.Part(t.days != nil, func(d *rollup.Decoder) {
		for range d.Len() {
			n := int(d.Int())
			figuresIn(t.days, practice.Date{Year: n / 10000, Month: time.Month(n / 100 % 100), Day: n % 100}).decode(d)
		}
	})
	d.Part(t.week != nil, func(d *rollup.Decoder) {
		for weekday := range t.week {
			for busy := uint64(d.Int()) % (1 << HalfHours); busy != 0; busy &= busy - 1 {
				t.week[weekday][bits.TrailingZeros64(busy)].decode(d)
			}
		}
	})
	d.Part(t.waits != nil, func(d *rollup.Decoder) { t.waits.decode(d) })
	for _, named := range []map[string]*Figures{t.queues, t.people} {
		d.Part(named != nil, func(d *rollup.Decoder) {
			for range d.Len() {
				figuresIn(named, string(d.Bytes())).decode(d)
			}
		})
	}
	d.Part(t.answering != nil, func(d *rollup.Decoder) {
		for range d.Len() {
			id := string(d.Bytes())
			t.answering[id] |= halfHourSet(d.Int())
		}
	})
}

func encodeNamed(all map[string]*Figures) (e rollup.Encoder) {
	e.Int(int64(len(all)))
	for id, f := range all {
		e.Bytes([]byte(id))
		f.encode(&e)
	}
	return e
}

func (f *Figures) encode(e *rollup.Encoder) {
	sums := f.sums()
	e.Sums(sums[:])
}

func (f *Figures) decode(d *rollup.Decoder) {
	sums := f.sums()
	d.AddSums(sums[:])
}
