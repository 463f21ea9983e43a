#include <assert.h>
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int size, rank, index, count;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    assert(size == 1 && rank == 0 && MPI_Wtime() >= 0);

    double sent[2] = {1, 2}, received[3];
    MPI_Request requests[2] = {MPI_REQUEST_NULL};
    MPI_Status status;
    MPI_Irecv(received, 3, MPI_DOUBLE, MPI_ANY_SOURCE, 5, MPI_COMM_WORLD, &requests[1]);
    MPI_Send(sent, 2, MPI_DOUBLE, 0, 5, MPI_COMM_WORLD);
    MPI_Waitany(2, requests, &index, &status);
    MPI_Get_count(&status, MPI_DOUBLE, &count);
    assert(index == 1 && count == 2 && status.MPI_TAG == 5 && received[1] == 2);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);

    long part = 3, sum;
    MPI_Allreduce(&part, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
    assert(sum == 3);
    MPI_Finalize();
    puts("ok");
}
