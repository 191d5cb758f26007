package server_test

import (
	"bytes"
	"encoding/base64"
	"html"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/practice"
)

const sheetPath = "/settings/spreadsheet"

const groupSheet = `Our sites
Site,Name,Region,Time zone,Hours,Target,Numbers,Queues,Extensions,Postcode
north,,Upland,,mon-fri 08:00-18:00,30,+1 202 555 0100,,,20001
,"=West, End",Upland,America/Chicago,always,,"+1 312 555 0100; +44 20 7946 0000","""Desk, front"", -",0101,

Email,Name,Role,Sites,Region
Desk@example.org,Front desk,Staff,"north, south",
boss@example.org,,manager,,upland
`

func (c client) previewSheet(content string) reply {
	return c.uploadFile(sheetPath+"/preview", content)
}

// applySheet sends the form that a preview ends with.
func (c client) applySheet(preview reply) reply {
	c.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for _, field := range regexp.MustCompile(`name="(once|digest|content)" value="([^"]*)"`).FindAllStringSubmatch(preview.body, -1) {
		_ = form.WriteField(field[1], html.UnescapeString(field[2])) // A buffer never fails.
	}
	_ = form.Close()
	return c.sendAs(http.MethodPost, sheetPath, form.FormDataContentType(), body.String())
}

func TestASpreadsheetSetsUpAGroupOnceAndItsExportChangesNothing(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	before := o.it.get(sheetPath + ".csv").body
	preview := o.it.previewSheet(groupSheet)
	for _, words := range []string{"1 new site, 1 changed site, 2 new people", "Target from today: 30 s (was 60 s)", "“Postcode” was not read", "Sees: region Upland"} {
		wantWords(t, preview, http.StatusOK, words)
	}
	if strings.Contains(preview.body, "/password/") || o.it.get(sheetPath+".csv").body != before {
		t.Fatal("the preview made a change")
	}

	overtaken, applied := o.it.previewSheet(groupSheet), o.it.applySheet(preview)
	if o.it.applySheet(preview).body != applied.body {
		t.Error("a double click loses the links")
	}
	links := regexp.MustCompile(`/password/\w+`).FindAllString(applied.body, -1)
	if len(links) != 2 {
		t.Fatalf("%d links: %s", len(links), visibleWords(applied.body))
	}
	boss := o.nobody.holding(o.nobody.post(links[1], chosenPassword))
	wantWords(t, boss.get("/settings/sites"), http.StatusOK, "=West, End")
	wantWords(t, o.it.get("/settings/audit"), http.StatusOK, "boss@example.org, from a spreadsheet: Role: manager")
	directory, err := practice.Load(t.Context(), o.Pool)
	if err != nil {
		t.Fatal(err)
	}
	if north := directory.Site(o.north.ID); north.TargetAt(clinicNoon) != 30 || north.TargetAt(clinicNoon.AddDate(0, 0, -1)) != 60 {
		t.Error("the new target does not hold from today")
	}

	csv := o.it.get(sheetPath + ".csv").body
	if want := `'=West, End",Upland,America/Chicago,always,60,5,"'+1 312-555-0100, +44 20 7946 0000","""Desk, front""","""0101"""`; !strings.Contains(csv, want) {
		t.Errorf("the export lacks %s:\n%s", want, csv)
	}
	for _, again := range []string{groupSheet, csv, o.it.get(sheetPath + ".xlsx").body, "Site,Numbers,Target\nnorth,12025550100.0,30.0"} {
		wantWords(t, o.it.previewSheet(again), http.StatusOK, "There is nothing to change")
	}
	wantWords(t, o.it.applySheet(overtaken), http.StatusConflict, "no longer what it was at the preview")
}

func TestASpreadsheetListsEveryFaultAndChangesNothing(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.AddUser(itEmail, auth.Admin)
	c.Change(func(e *practice.Editor) error { return e.LockTargets(t.Context(), true) })
	before := c.admin.get(sheetPath + ".csv").body
	rows := [][2]string{
		{"west,,UTC,always,,+13125550100,,", "What the other rows would change"},
		{"w2,,UTC,always,,+13125550100,,", "number +13125550100 is also in row 2"},
		{"w3,,EST,always,,,,", "use America/New_York"},
		{"w4,,UTC,9 to 5,1:00,,,", "is not a whole number of seconds"},
		{"w5,,UTC,always,,1.20256E+10,,", "has rounded a number"},
		{"w6,Eastfield,UTC,always,,,,", "another site has that name"},
		{"east,,,,,+12025550110,,", "belongs to Southgate"},
		{"south,,,,90,,,", "targets are locked at 60 s"},
		{"north,,Asia/Tokyo,,,,,", "past calls to other hours and days"},
		{",,,,,,new@example.org,staff", "give their sites"},
		{"nowhere,,,,,,lost@example.org,staff", `there is no site "nowhere"`},
		{"north,,,,,,chief@example.org,admin", "an admin always sees every site"},
		{"all sites,,,,,,heir@example.org,admin", "1 new person"},
		{"north,,,,,," + itEmail + ",staff", "the last admin who can sign in"},
	}
	file := "Site,Name,Time zone,Hours,Target,Numbers,Email,Role\n"
	for _, row := range rows {
		file += row[0] + "\n"
	}
	preview := c.admin.previewSheet(file)
	for _, row := range rows {
		wantWords(t, preview, http.StatusOK, row[1])
	}
	wantWords(t, c.admin.applySheet(previewOf(file)), http.StatusBadRequest, "some rows have faults")
	if c.admin.get(sheetPath+".csv").body != before {
		t.Error("a file with faults changed something")
	}
	wantWords(t, c.admin.previewSheet("Date,Caller\n1,2"), http.StatusBadRequest, "no sites or people")
	wantWords(t, c.admin.previewSheet(strings.Repeat("Site,Name\n", 150_000)), http.StatusRequestEntityTooLarge, "over 1 MiB")
	wantStatus(t, "no preview", c.admin.post(sheetPath, url.Values{}), http.StatusBadRequest)
}

func TestAPreviewWaitsForNoWorkerAndNamesEveryoneWhoGainsASite(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.SetRegion(o.north, "Upland")
	if _, err := o.Accounts.AddToken(t.Context(), "Upland wall", auth.Display, o.RegionScope("Upland")); err != nil {
		t.Fatal(err)
	}
	if err := ingestdb.New(o.Begin()).RevisionHold(t.Context()); err != nil {
		t.Fatal(err)
	}
	wantWords(t, o.it.previewSheet("Site,Region,Numbers\nsouth,Upland,+13125550100"), http.StatusOK, "Now seen by: Upland wall")
}

func TestAnUnfinishedPersonDoesNotRenameTheirSite(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	wantWords(t, o.it.applySheet(previewOf("Email,Name,Role,Site\n,Front desk,,north")), http.StatusBadRequest, "is not an e-mail address")
}

// previewOf stands for a preview that was made when the file had no faults.
func previewOf(file string) reply {
	return reply{body: `name="digest" value="earlier" name="content" value="` + base64.StdEncoding.EncodeToString([]byte(file)) + `"`}
}
