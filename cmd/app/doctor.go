package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"callvault/internal/app/doctor"
)

type doctorCommand struct{}

func (doctorCommand) Run(ctx context.Context, s *settings) error {
	findings, err := doctor.Examine(ctx, s.config)
	var rows [][]string
	var failed []string
	for _, f := range findings {
		rows = append(rows, []string{string(f.Result), f.Check, f.Text})
		if f.Result == doctor.Failed {
			failed = append(failed, f.Check)
		}
	}
	if err := errors.Join(err, printTable(rows)); err != nil || failed == nil {
		return err
	}
	return fmt.Errorf("something is wrong with %s; each line marked FAIL has the cure", strings.Join(slices.Compact(failed), ", "))
}
