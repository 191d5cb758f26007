// Package simulators is the list of the providers that can be simulated.
package simulators

import (
	"callvault/internal/sim"
	"callvault/internal/sim/asterisksim"
	"callvault/internal/sim/genericsim"
	"callvault/internal/sim/ringcentralsim"
	"callvault/internal/sim/telnyxsim"
	"callvault/internal/sim/twiliosim"
)

// List is in the order in which the demo's sources take them.
var List = []sim.Simulator{
	twiliosim.Simulator{},
	telnyxsim.Simulator{},
	ringcentralsim.Simulator{},
	asterisksim.Simulator{},
	genericsim.Simulator{},
}
