// Command bench measures Callvault beside two baselines, on loopback and real
// PostgreSQL, and prints a Markdown table. docs/developers/benchmark.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// options are the command's flags.
type options struct {
	rows       []string
	contenders []string
	runs       int
	length     time.Duration
	pool       int
	workers    int
	profile    string
	calls      int
	fullFolder string
	logRows    int
}

const logRowsDefault = 500_000

// row is one measurement, which may fill several lines of the table.
type row struct {
	name    string
	measure func(*bench, context.Context) ([]line, error)
}

var rows = []row{
	{"ack", (*bench).acknowledged},
	{"record", (*bench).recorded},
	{"pooled", (*bench).pooled},
	{"boards", (*bench).boards},
	{"screen", (*bench).screen},
	{"flood", (*bench).flood},
	{"crowd", (*bench).unfinishedRequests},
	{"import", (*bench).imports},
	{"reads", (*bench).reads},
	{"reports", (*bench).reports},
	{"export", (*bench).export},
	{"full", (*bench).fullIngest},
	{"backup", (*bench).backup},
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if len(os.Args) == 2 && os.Args[1] == serveArgument {
		err = serve(ctx)
	} else {
		err = run(ctx)
	}
	stop()
	if err != nil {
		log.Fatalf("bench: %v", err)
	}
}

func run(ctx context.Context) (err error) {
	o, err := parseFlags()
	if err != nil {
		return err
	}
	b, err := openBench(ctx, o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.close()) }()

	var lines []line
	for _, r := range rows {
		if !slices.Contains(o.rows, r.name) || ctx.Err() != nil {
			continue
		}
		// One broken row must not cost the minutes spent on the others.
		measured, rowErr := r.measure(b, ctx)
		if rowErr != nil {
			log.Printf("%s failed: %v", r.name, rowErr)
			err = errors.Join(err, fmt.Errorf("%s: %w", r.name, rowErr))
		}
		lines = append(lines, measured...)
	}
	fmt.Print(table(lines), "\n", b.conditions(), "\n")
	return err
}

func parseFlags() (options, error) {
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	o := options{rows: names, contenders: []string{callvault, oneInsert, riverQueue}}
	listFlag("rows", "what to measure", &o.rows)
	listFlag("contenders", "who takes part in ack and record", &o.contenders)
	flag.IntVar(&o.runs, "runs", 5, "runs to take each median from")
	flag.DurationVar(&o.length, "length", 4*time.Second, "how long each run sends at full speed")
	flag.IntVar(&o.pool, "pool", 32, "database connections for each baseline")
	flag.IntVar(&o.workers, "workers", 4, "Callvault's workers, where they are on")
	flag.StringVar(&o.profile, "profile", "", "write a CPU profile of each of Callvault's runs into this `folder`")
	flag.IntVar(&o.calls, "calls", 3_500_000, "calls in the filled database")
	flag.StringVar(&o.fullFolder, "full", "", "keep the filled database in this `folder`, for later runs to use again")
	flag.IntVar(&o.logRows, "log-rows", logRowsDefault, "rows in each imported file")
	flag.Parse()
	if flag.NArg() > 0 || o.runs < 1 || o.length <= 0 || o.pool < 1 || o.workers < 1 || o.calls < 1 || o.logRows < 1 {
		return o, errors.New("give only flags, with numbers above zero; -help lists them")
	}
	return o, nil
}

// listFlag narrows a list, which starts out holding every choice.
func listFlag(name, usage string, list *[]string) {
	all := *list
	flag.Func(name, usage+": any of "+strings.Join(all, ",")+" (default all)", func(text string) error {
		*list = strings.Split(text, ",")
		for _, choice := range *list {
			if !slices.Contains(all, choice) {
				return fmt.Errorf("%q is not one of them", choice)
			}
		}
		return nil
	})
}
