package main

import (
	"io"
	"log"
	"net/http"
	"os"
)

func main() {
	response, err := http.Get(os.Args[1])
	if err != nil || response.StatusCode != http.StatusOK {
		log.Fatal(response, err)
	}
	io.Copy(os.Stdout, response.Body)
}
