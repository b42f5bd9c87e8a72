MPICC = mpicc
CFLAGS = -O2 -Wall
OBJECTS = src/main.o src/grid.o src/checkpoint.o

heat: $(OBJECTS)
	$(MPICC) -o $@ $(OBJECTS)

%.o: %.c src/grid.h
	$(MPICC) $(CFLAGS) -c -o $@ $<

clean:
	rm -f heat heat.out $(OBJECTS)

.PHONY: clean
