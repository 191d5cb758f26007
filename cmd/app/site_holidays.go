package main

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/app"
	"callvault/internal/practice"
	"callvault/internal/practice/holiday"
)

type closureHolidays struct {
	Country string   `arg:"" help:"Such as US, GB, IE, CA, NZ or AU-NSW."`
	Site    []string `sep:"none" help:"A site that closes. Repeat for more. Default: every site."`
	Skip    []string `placeholder:"YYYY-MM-DD" help:"A holiday on which the sites open. Repeat for more."`
	Confirm bool     `help:"Add them as closures. Without it they are only listed."`
}

func (c closureHolidays) Run(ctx context.Context, s *settings) error {
	calendar, err := holiday.Find(c.Country)
	if err != nil {
		return err
	}
	return s.edit(ctx, func(_ *app.Data, e *practice.Editor) (string, error) {
		_, days, err := holiday.Split(calendar.Coming(holiday.Today(e.Before, time.Now())), c.Skip)
		if err != nil {
			return "", err
		}
		ids, err := e.Before.SiteIDs(c.Site)
		if err != nil {
			return "", err
		}
		rows := [][]string{{"DATE", "DAY", "HOLIDAY"}}
		for _, day := range days {
			rows = append(rows, []string{day.First.String(), day.First.Weekday().String(), day.Reason})
		}
		if err := printTable(rows); err != nil || !c.Confirm {
			return "Nothing was changed. --confirm adds these as closures, and --skip leaves one out.", err
		}
		added, err := holiday.Close(ctx, e, days, ids)
		return fmt.Sprintf("Closures added: %d. Days that were closed already stay as they were.", added), err
	})
}
