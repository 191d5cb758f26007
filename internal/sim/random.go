package sim

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

// newRand gives each use of a seed a stream of its own.
func newRand(seed uint64, use string) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d %s", seed, use)))) // Made-up traffic must be repeatable.
}

// between draws a whole number of seconds from lo to hi.
func between(rng *rand.Rand, lo, hi int) time.Duration {
	return time.Duration(lo+rng.IntN(hi-lo+1)) * time.Second
}

// around draws whole seconds from a log-normal distribution, the usual shape of
// talk times and patience: most near the median, a few far longer.
func around(rng *rand.Rand, median time.Duration, spread float64) time.Duration {
	deviation := max(-2.5, min(2.5, rng.NormFloat64()))
	return time.Duration(float64(median) * math.Exp(spread*deviation)).Round(time.Second)
}

// patientAreas leaves out 202, so that no patient has a number of the demo practice.
var patientAreas = []int{
	201, 203, 207, 212, 215, 240, 267, 276, 301, 302, 304, 315, 336, 401, 410, 412, 413, 434, 443, 484,
	508, 516, 518, 540, 570, 571, 585, 603, 607, 609, 610, 617, 667, 703, 717, 732, 757, 804, 856, 919,
}

// Only 555-0100 to 555-0199 are used, which are reserved for fiction.
const patientNumberForm, patientsInArea = "+1%d55501%02d", 100

func patientNumber(rng *rand.Rand) string {
	return fmt.Sprintf(patientNumberForm, patientAreas[rng.IntN(len(patientAreas))], rng.IntN(patientsInArea))
}

// PatientNumbers lists every number that a made-up caller can have.
func PatientNumbers() (numbers []string) {
	for _, area := range patientAreas {
		for i := range patientsInArea {
			numbers = append(numbers, fmt.Sprintf(patientNumberForm, area, i))
		}
	}
	return numbers
}
