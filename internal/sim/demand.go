package sim

import "time"

// Demand gives the rate of new calls at a moment, in calls an hour.
type Demand func(time.Time) float64

// hourShare is the percentage of a day's calls that begin in each hour: a rush
// for appointments at eight, a dip at lunch, and a trickle through the night.
var hourShare = [24]float64{
	0.2, 0.1, 0.1, 0.1, 0.1, 0.2, 0.4, 1.5,
	19, 14.5, 11, 9, 5.5, 5, 8.5, 8,
	7, 5, 2.2, 1, 0.6, 0.4, 0.3, 0.3,
}

// dayWeight compares each day, from Sunday, with a Wednesday. Monday brings the
// weekend's illnesses.
var dayWeight = [7]float64{0.15, 1.45, 1.1, 1, 0.95, 1, 0.3}

// PracticeWeek is the demand on a medical practice in zone that has perDay calls
// on a Wednesday.
func PracticeWeek(perDay float64, zone *time.Location) Demand {
	return func(t time.Time) float64 {
		t = t.In(zone)
		return perDay * dayWeight[t.Weekday()] * hourShare[t.Hour()] / 100
	}
}
