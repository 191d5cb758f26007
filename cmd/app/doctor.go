package main

import "errors"

type doctorCommand struct{}

func (doctorCommand) Run() error { return errors.New("doctor is not built yet") }
