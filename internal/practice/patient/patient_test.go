package patient_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"callvault/internal/call"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/practice/patient"
	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var everywhere = practice.Scope{All: true}

const erased = "+12025550199"

type fixture struct {
	patient.Store
	t            testing.TB
	north, south practice.Scope
}

func start(t testing.TB) fixture {
	f := fixture{t: t, Store: patient.Store{Pool: pgtest.Pool(t), Now: time.Now}}
	f.ReadErased = func(context.Context, postgres.Querier) (patient.Erased, error) {
		return patient.Erased{Has: func(number string) bool { return number == erased }}, nil
	}
	add := func(slug, name, line string) (scope practice.Scope) {
		f.must(practice.Edit(t.Context(), f.Pool, func(e *practice.Editor) error {
			id, err := e.AddSite(t.Context(), practice.Site{Slug: slug, Name: name, Zone: time.UTC, TargetS: 60, ShortS: 5, CreatedAt: time.Now()})
			f.must(err)
			scope.Sites = []int32{id}
			return e.Map(t.Context(), id, call.Place{Kind: call.PlaceNumber, Value: line}, nil)
		}))
		return scope
	}
	f.north, f.south = add("north", "Northside", "+12025550100"), add("south", "South Street", "+12025550110")
	return f
}

func (f fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) upload(file string) patient.List {
	f.t.Helper()
	list, err := f.Replace(f.t.Context(), patient.Upload{File: strings.NewReader(file)})
	f.must(err)
	return list
}

// wantRows compares all that is stored of patients, as "number name id".
func (f fixture) wantRows(want ...string) {
	f.t.Helper()
	var got []string
	f.must(f.Pool.QueryRow(f.t.Context(), `SELECT array_agg(trim(concat_ws(' ', number, name, record_id)) ORDER BY number, patient) FROM patient_numbers`).Scan(&got))
	if diff := cmp.Diff(want, got); diff != "" {
		f.t.Error(diff)
	}
}

func TestAnExportIsReadAsItComes(t *testing.T) {
	t.Parallel()
	f := start(t)
	export, err := os.ReadFile("testdata/export.csv")
	f.must(err)
	list := f.upload(string(export))
	f.wantRows(
		"+12025550143 Zoë O'Brien 1001", "+12025550143 Seán O'Brien 1002", "+12025550144 Zoë O'Brien 1001",
		"+12025550145 Łucja Smith-Jones 1003", "+12025550146 Łucja Smith-Jones 1003", "+442079460958 Amir Haddad 1004",
	)
	want := []string{
		"Took 4 patients with 5 phone numbers.",
		"Read these columns: Patient ID, First Name, Last Name, Mobile, Home phone, Site. Nothing is kept of 3 other columns.",
		"Left out 1 row with more cells than the header (line 11). Put quotes around a cell that holds a comma.",
		"Left out 1 row with no name (line 7).",
		"Left out 1 row at a site that Callvault does not have (line 8). Write each site’s name or short name as it is under Settings, or delete that column.",
		"Left out 2 rows with no number that can be used (lines 6, 9).",
		"Left out 1 row of patients who have a number that was erased.",
		"Left out 1 number that cannot be dialled as written (line 6). A number needs its area code, and all its digits.",
		"Left out 1 number of the practice’s own (line 9).",
	}
	stored, err := patient.Current(t.Context(), f.Pool)
	f.must(err)
	for _, l := range []patient.List{list, stored} {
		if diff := cmp.Diff(want, append([]string{l.Summary()}, l.Notes...)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestOtherLayouts(t *testing.T) {
	t.Parallel()
	f := start(t)
	const ann = "+12025550143 Ann Lee"
	for file, want := range map[string][]string{
		"name,phone,phone\nAnn Lee,,2025550143\nAnn Lee,2025550143,\n":                             {ann},
		"Patient list\n\nSurname;Forename(s);Tel. (home)\nLee;Ann;202 555 0143\n":                  {ann},
		"Name\tSurname\tPhone 2\nAnn\tLee\t2025550143\nAnn Lee\tLee\t2025550143\n":                 {ann},
		"Patient,Patient Name,Doctor name,CellPhone\n7,Ann Lee (03/02/1980),Dr Wu,2025550143\n":    {ann},
		"patient_name,contact_number,Pharmacy phone\nAnn Lee DOB 3 Feb 1980,2025550143,2025550144": {ann},
		"MRN,Name,Phone type,Phone number\n7,Ann Lee,Home,2025550143\n7,Ann Lee,Cell,2025550144\n": {ann + " 7", "+12025550144 Ann Lee 7"},
		"PatNum,LName,FName,HmPhone,WkPhone,WirelessPhone\n7,Lee,Ann,,,(202)555-0143\n":            {ann + " 7"},
		"fname,lname,phone_biz,phone_contact\nAnn,Lee,2025550143,2025550144\n":                     {ann},
		"id,name,phone\n7,Bo Lee,2025550144\n7,Bo Lee,2025550199\n,Ann Lee,2025550143\n":           {ann},
	} {
		if list := f.upload(file); list.Patients != 1 {
			t.Errorf("%q: %s", file, list.Summary())
		}
		f.wantRows(want...)
	}

	book := excelize.NewFile()
	f.must(book.SetSheetRow("Sheet1", "A1", &[]string{"Name", "Mobile", "Born"}))
	f.must(book.SetSheetRow("Sheet1", "A2", &[]any{"Ann Lee", 7700900123, time.Now()}))
	saved, err := book.WriteToBuffer()
	f.must(err)
	_, err = f.Replace(t.Context(), patient.Upload{File: saved, Region: "uk"})
	f.must(err)
	f.wantRows("+447700900123 Ann Lee")
}

// many is a file of patients who each have a mobile of their own, and share a home number in fours.
func many(patients int) string {
	var file strings.Builder
	file.WriteString("id,first name,last name,mobile,home phone\n")
	for i := range patients {
		fmt.Fprintf(&file, "%d,Given%c%c,Family%d,(312) %d,773%d\n", i, 'a'+i%26, 'a'+i/26%26, i/4, 2_300_000+i, 2_300_000+i/4)
	}
	return file.String()
}

func TestARefusedFileLeavesTheOldListAndQuotesNobody(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.upload("name,phone\nAnn Lee,2025550143\n")
	for file, want := range map[string]string{
		"":                                  "empty",
		"Bo Quill,2025550144\n":             "no header",
		"name,born\nBo Quill,1980-02-03\n":  "no column of phone numbers",
		"who,phone\nBo Quill,2025550144\n":  "no column of names",
		"name,phone\n":                      "no patient",
		"name,phone\nBo Quill,555-0144\n":   "cannot be dialled as written (line 2)",
		many(2600) + "9,\"Bo Quill,,0144\n": "line 2602",
	} {
		_, err := f.Replace(t.Context(), patient.Upload{File: strings.NewReader(file)})
		if r, ok := refusal.As(err); !ok || !strings.Contains(r.Words(), want) || strings.Contains(err.Error(), "Quill") || strings.Contains(err.Error(), "0144") {
			t.Errorf("%.40q gave %v", file, err)
		}
		f.wantRows("+12025550143 Ann Lee")
	}
	for _, want := range []bool{true, false} {
		if existed, err := f.Clear(t.Context()); err != nil || existed != want {
			t.Errorf("clearing gave %v, %v", existed, err)
		}
		f.wantRows()
	}
}

func TestANumberThatTooManyShareIsLeftOut(t *testing.T) {
	t.Parallel()
	f, file := start(t), "name,phone\nOne More,2025550144\n"
	for i := range patient.MaxSharing {
		file += fmt.Sprintf("Resident %d,2025550143 or 2025550144\n", i)
	}
	list := f.upload(file)
	matches, err := patient.Lookup(t.Context(), f.Pool, "+12025550143", "+12025550144")
	f.must(err)
	if len(matches.For("+12025550143", everywhere)) != patient.MaxSharing || matches.For("+12025550144", everywhere) != nil ||
		!slices.Contains(list.Notes, "Left out 1 number that more than 200 patients share.") {
		t.Errorf("%+v", list)
	}
}

func TestLookupAndSearchKeepToTheScope(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.upload("name,phone,site\nZoë O'Brien,2025550143,north\nSeán O'Brien,2025550143,south\nSeán O'Brien,2025550143,north\nIvo Straße,2025550143,south\n" +
		"Łucja Smith-Jones,2025550145,\n王小明,2025550146,\n")
	matches, err := patient.Lookup(t.Context(), f.Pool, "+12025550143", "", "101")
	f.must(err)
	for want, scope := range map[string]practice.Scope{
		"Zoë O'Brien, Seán O'Brien, Ivo Straße": everywhere, "Zoë O'Brien, Seán O'Brien": f.north, "Seán O'Brien, Ivo Straße": f.south, "": {},
	} {
		if got := strings.Join(patient.Names(matches.For("+12025550143", scope)), ", "); got != want {
			t.Errorf("%+v sees %q", scope, got)
		}
	}
	for want, searches := range map[string][]string{
		"+12025550143": {"zoe", "OBRIEN Zoë", "o’brien, zoe", "o brien", "brien sean", "STRASSE"},
		"+12025550145": {"lucja", "jones smith", "smith-jones", "Smi Luc"},
		"+12025550146": {"小明", "王"},
		"":             {"ucja", "zoe smith", "zo%e", "lu_ja"},
	} {
		for _, typed := range searches {
			if got, err := patient.Numbers(t.Context(), f.Pool, everywhere, typed); err != nil || strings.Join(got, " ") != want {
				t.Errorf("%q found %v, %v", typed, got, err)
			}
		}
	}
	if got, err := patient.Numbers(t.Context(), f.Pool, f.north, "ivo"); err != nil || len(got) > 0 {
		t.Errorf("the north found the south's patient: %v, %v", got, err)
	}
	for _, typed := range []string{"z", "%%", ""} {
		if _, err := patient.Numbers(t.Context(), f.Pool, everywhere, typed); !errors.Is(err, patient.ErrTooVague) {
			t.Errorf("%q gave %v", typed, err)
		}
	}
}

func BenchmarkListOf200000(b *testing.B) {
	f, file := start(b), many(200_000)
	b.Run("replace", func(b *testing.B) {
		for b.Loop() {
			f.upload(file)
		}
	})
	b.Run("look up 100", func(b *testing.B) {
		var numbers []string
		for i := range 100 {
			numbers = append(numbers, fmt.Sprint("+1773", 2_300_000+i*400))
		}
		for b.Loop() {
			_, err := patient.Lookup(b.Context(), f.Pool, numbers...)
			f.must(err)
		}
	})
	b.Run("search", func(b *testing.B) {
		for b.Loop() {
			_, err := patient.Numbers(b.Context(), f.Pool, f.north, "family123 givena")
			f.must(err)
		}
	})
}
