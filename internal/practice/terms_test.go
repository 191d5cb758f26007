package practice_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/practice"
)

func TestAmendmentsChangeOnlyWhatTheyNameFromTheirDate(t *testing.T) {
	const days = 12
	first, now := practice.Date{Year: 2026, Month: time.March, Day: 1}, instant(t, "2026-03-07T03:00:00Z")
	const today = 5 // It is still the 6th in New York.
	choices := []practice.Hours{site(t, "UTC", "always").Hours, site(t, "UTC", "never").Hours}
	type day struct {
		open          bool
		target, short int32
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		s := site(t, "America/New_York", "always")
		s.TargetS, s.ShortS = 20, 1
		var want [days]day
		for i := range want {
			want[i] = day{true, 20, 1}
		}
		for range 6 {
			var a practice.Amendment
			from, what, choice := today, random.IntN(3), random.Int32N(2)
			if random.IntN(4) > 0 {
				from = random.IntN(days)
				a.Since = first.AddDays(from)
			}
			for i := from; i < days; i++ {
				switch what {
				case 0:
					a.Hours, want[i].open = &choices[choice], choice == 0
				case 1:
					a.TargetS, want[i].target = new(20+choice), 20+choice
				default:
					a.ShortS, want[i].short = new(1+choice), 1+choice
				}
			}
			if err := s.Amend(a, now); err != nil {
				t.Fatal(err)
			}
			for i := range want {
				date := first.AddDays(i)
				terms := s.TermsOn(date)
				if got := (day{s.OpenAt(date.Start(s.Zone)), terms.TargetS, terms.ShortS}); got != want[i] {
					t.Fatalf("after %+v, %s has %+v, want %+v", a, date, got, want[i])
				}
			}
		}
	}
}

func TestHoursThatMayBeOnTheTwelveHourClockMustBeClear(t *testing.T) {
	for times, cure := range map[string]string{
		"09:00-05:00": "17:00 for the afternoon, or the range as 09:00-05:00+1", "9:00-5:00": "17:00 for the afternoon, or the range as 09:00-05:00+1",
		"15:59-02:00": "15:59-02:00+1", "1:00-5:00": "13:00", "09:00-09:00": "range of times", "09:00-24:00+1": "range of times",
	} {
		_, errCommand := practice.ParseHours("mon " + times)
		_, errForm := practice.HoursOfDays([7]string{times})
		for _, err := range []error{errCommand, errForm} {
			if err == nil || !strings.Contains(err.Error(), cure) {
				t.Errorf("%s: got %v, want %q", times, err, cure)
			}
		}
	}
	for times, want := range map[string]bool{
		"09:00-05:00+1": true, "9:00 - 5:00 +1": true, "09:00-09:00+1": true, "22:00-06:00": true, "16:00-6:00": true, "22:00-06:00+1": true,
		"09:00-00:00": false, "5:00-17:00": false,
	} {
		if got := site(t, "UTC", "mon "+times).OpenAt(instant(t, "2026-03-03T04:59:00Z")); got != want {
			t.Errorf("mon %s: open early on Tuesday = %v", times, got)
		}
	}
}

func TestAZonesShorthandIsRefusedWithTheNameThatWasMeant(t *testing.T) {
	for name, meant := range map[string]string{
		"EST": "America/New_York", "est": "America/New_York", "MST": "America/Denver, or America/Phoenix", "PST": "America/Los_Angeles",
		"GMT": "Europe/London", "localtime": "not a time zone", "posix/Europe/London": "not a time zone",
	} {
		if err := new(practice.Site).SetZone(name); err == nil || !strings.Contains(err.Error(), meant) {
			t.Errorf("%s: got %v, want %q", name, err, meant)
		}
	}
}

func TestASitesNumberIsAsLongAsItsCountrysAre(t *testing.T) {
	for typed, want := range map[string]string{
		"+1 202 555": "", "+1 555 0100": "", "+1 202 555 01000": "", "+44 20 794": "", "+999 1234567": "",
		"+1 (202) 555-0100": "+12025550100", "+44 7700 900123": "+447700900123", "+44 (0)20 7946 0100": "+442079460100",
		"+39 06 6988 4857": "+390669884857", "client:desk": "client:desk",
	} {
		if p, err := practice.ParsePlace(call.PlaceNumber, typed); (err != nil) != (want == "") || err == nil && p.Value != want {
			t.Errorf("%s: got %q, %v, want %q", typed, p.Value, err, want)
		}
	}
}

func TestAYearlyClosureIsListedForEachYearThatHasIt(t *testing.T) {
	for days, want := range map[[2]string]string{
		{"2023-12-31", "2024-01-02"}: "[2026-12-31 2027-01-02 2027-12-31 2028-01-02]",
		{"2024-02-29", "2024-02-29"}: "[2028-02-29 2028-02-29]",
		{"2024-02-27", "2024-02-29"}: "[2027-02-27 2027-02-28 2028-02-27 2028-02-29]",
		{"2029-01-01", "2029-01-01"}: "[]",
	} {
		c, err := practice.ParseClosure(days[0], "", days[1], "")
		c.Yearly = true
		var got []practice.Date
		for _, o := range c.Occurrences(practice.Date{Year: 2027, Month: 1, Day: 1}, practice.Date{Year: 2028, Month: 6, Day: 1}) {
			got = append(got, o.First, o.Last)
		}
		if err != nil || fmt.Sprint(got) != want {
			t.Errorf("%v: got %v, %v, want %s", days, got, err, want)
		}
	}
}
