package main

import "errors"

type eraseCommand struct{}

func (eraseCommand) Run() error { return errors.New("erase is not built yet") }
