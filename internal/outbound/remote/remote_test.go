package remote

import "testing"

// The check alone is called: nothing is dialled.
func TestOnlyLinkLocalAddressesAreRefused(t *testing.T) {
	for address, refused := range map[string]bool{
		"169.254.7.7:80": true, "[::ffff:169.254.7.7]:80": true, "[fe80::7%eth0]:80": true,
		"127.0.0.1:25": false, "10.0.0.7:587": false, "192.0.2.7:443": false,
	} {
		if err := checkAddress(address); (err != nil) != refused {
			t.Errorf("%s: %v", address, err)
		}
	}
}
