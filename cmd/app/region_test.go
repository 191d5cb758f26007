package main

import "testing"

func TestRegionsByCommand(t *testing.T) {
	i := newInstall(t)
	i.wantSaid("a new region, Uptown", "site", "add", "north", "--group", "Uptown")
	i.wantSaid("in the region Uptown", "site", "add", "south", "--group", " uptown")
	i.mustFail("no region", "token", "add", "wall", "--role", "display", "--group", "")
	i.run("token", "add", "wall", "--role", "display", "--group", "Uptown")
	i.run("site", "change", "north", "--target", "30")
	i.wantSaid("in no region", "site", "change", "south", "--group", "")
	i.run("region", "rename", "Uptown", "Hills")
	i.wantSaid("region Hills (north)", "token", "list")
	i.run("region", "remove", "hills")
	i.wantSaid("no sites", "token", "list")
}
