package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"callvault/internal/app"
	"callvault/internal/practice/patient"
	"callvault/internal/sim"
)

var (
	firstNames = strings.Fields(`Aaliyah Adrian Amara André Anita Ben Camila Carlos Chloé Daniel Deborah Diego Eleanor Elijah Fatima Frank Grace Hana
		Henry Imani Isaac Jamal Joan José Kenji Laura Leah Luis Margaret Mateo Mei Nadia Noah Olivia Omar Paul Renée Ruth Samuel Sofía Tariq Victor Walter Zoë`)
	lastNames = strings.Fields(`Abbott Adeyemi Alvarez Baptiste Bergström Brennan Castillo Chen Delgado Donovan Edwards Farouk Fischer García Greene Gupta
		Hayashi Holloway Ibrahim Jensen Kaplan Kowalski Lindqvist Mbeki Mendoza Müller Nguyen Novak O'Connell Okafor Park Petrov Quinn Ramírez Rossi Sato
		Sullivan Thornton Vance Whitaker Yilmaz Zimmerman`)
	// households repeats a size to make it likelier. A number with nobody is one that the list does not have.
	households = []int{0, 0, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3}
)

// addPatients uploads a made-up list, written as a practice's own system would export it.
func addPatients(ctx context.Context, data *app.Data) error {
	var file strings.Builder
	file.WriteString("Patient ID,First name,Last name,Date of birth,Home phone\n")
	rng, id := rand.New(rand.NewPCG(1, 1)), 10_000
	for _, number := range sim.PatientNumbers() {
		last, first := lastNames[rng.IntN(len(lastNames))], rng.Perm(len(firstNames))
		for i := range households[rng.IntN(len(households))] {
			id += 1 + rng.IntN(9)
			fmt.Fprintf(&file, "%d,%s,%s,%d-01-15,%s\n", id, firstNames[first[i]], last, 1940+rng.IntN(80), strings.TrimPrefix(number, "+1"))
		}
	}
	if _, err := data.Patients().Replace(ctx, patient.Upload{File: strings.NewReader(file.String()), By: "the demo"}); err != nil {
		return fmt.Errorf("add the demo's patients: %w", err)
	}
	return nil
}
