package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"callvault/internal/app"
	"callvault/internal/practice"
)

type closureCommand struct {
	Add      closureAdd      `cmd:"" help:"Add a closure for one site, several or all."`
	Holidays closureHolidays `cmd:"" help:"List a country's coming public holidays, and with --confirm add them."`
	List     closureList     `cmd:"" help:"List the closures."`
	Remove   closureRemove   `cmd:"" help:"Remove a closure, keeping the past years of a yearly one."`
}

type closureAdd struct {
	From   string   `required:"" placeholder:"WHEN" help:"The first day, such as 2026-12-24, or with a time on the site's clock: \"2026-12-24 13:00\"."`
	To     string   `placeholder:"WHEN" help:"The last day, or the day and time of opening again. Default: the end of the first day."`
	Reason string   `default:"Closed" help:"Such as the holiday's name."`
	Yearly bool     `help:"Close on the same dates in every later year."`
	Site   []string `sep:"none" help:"A site that closes. Repeat for more. Default: every site."`
}

func (c closureAdd) Run(ctx context.Context, s *settings) error {
	firstDay, fromTime, _ := strings.Cut(c.From, " ")
	lastDay, toTime, _ := strings.Cut(c.To, " ")
	closure, err := practice.ParseClosure(firstDay, fromTime, lastDay, toTime)
	if err != nil {
		return err
	}
	closure.Reason, closure.Yearly = c.Reason, c.Yearly
	return s.edit(ctx, func(_ *app.Data, e *practice.Editor) (string, error) {
		ids, err := e.Before.SiteIDs(c.Site)
		if err != nil {
			return "", err
		}
		if len(ids) == 0 {
			ids = []int32{practice.EverySite}
		}
		for _, closure.SiteID = range ids {
			if err := e.AddClosure(ctx, closure); err != nil {
				return "", err
			}
		}
		return "Closed " + closure.When() + ".", nil
	})
}

type closureRemove struct {
	ID int32 `arg:"" help:"Its id in the list."`
}

func (c closureRemove) Run(ctx context.Context, s *settings) error {
	return s.edit(ctx, func(_ *app.Data, e *practice.Editor) (string, error) {
		closure, ok := e.Before.Closure(c.ID)
		if !ok {
			return "", fmt.Errorf(`there is no closure %d; "callvault site closure list" shows them`, c.ID)
		}
		return "Removed the closure of " + closure.When() + ".", e.RemoveClosure(ctx, closure, time.Now())
	})
}

type closureList struct{}

func (closureList) Run(ctx context.Context, s *settings) error {
	return s.withDirectory(ctx, func(_ *app.Data, directory *practice.Directory) error {
		rows := [][]string{{"ID", "SITE", "WHEN", "REASON"}}
		for _, c := range directory.Closures(practice.Scope{All: true}) {
			site := "all sites"
			if c.SiteID != practice.EverySite {
				site = directory.Site(c.SiteID).Slug
			}
			rows = append(rows, []string{fmt.Sprint(c.ID), site, c.When(), c.Reason})
		}
		return printTable(rows)
	})
}
