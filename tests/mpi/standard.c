// Asserts what the MPI standard requires of the C binding. It passes with Open MPI too.
// flags: --ranks 4
#include <assert.h>
#include <mpi.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
enum { SIZE = 4 };
static int rank, left, right;

static void check_send_modes(void) {
    int values[4] = {-1, -1, -1, -1}, flag, count, size;
    char space[MPI_BSEND_OVERHEAD + sizeof(int)], *detached;
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Message message;
    MPI_Buffer_attach(space, sizeof space);
    MPI_Bsend(&rank, 1, MPI_INT, right, 0, WORLD);
    MPI_Issend(&rank, 1, MPI_INT, right, 1, WORLD, &requests[0]);
    MPI_Test(&requests[0], &flag, MPI_STATUS_IGNORE);
    assert(!flag);
    MPI_Irecv(&values[2], 1, MPI_INT, left, 2, WORLD, &requests[1]);
    MPI_Barrier(WORLD);
    MPI_Rsend(&rank, 1, MPI_INT, right, 2, WORLD);
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, &statuses[0]);
    MPI_Get_count(&statuses[0], MPI_INT, &count);
    assert(statuses[0].MPI_SOURCE == left && statuses[0].MPI_TAG == 0 && count == 1);
    MPI_Mrecv(&values[0], 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Irecv(&values[1], 1, MPI_INT, left, 1, WORLD, &requests[2]);
    for (int completed = 0, indices[3]; completed < 3; completed += count) {
        MPI_Testsome(3, requests, &count, indices, statuses);
        for (int i = 0; i < count; i++) assert(requests[indices[i]] == MPI_REQUEST_NULL);
    }
    assert(values[0] == left && values[1] == left && values[2] == left);
    MPI_Buffer_detach(&detached, &size);
    assert(detached == space && size == sizeof space);

    MPI_Irecv(&values[3], 1, MPI_INT, left, 9, WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], &statuses[0]);
    MPI_Test_cancelled(&statuses[0], &flag);
    assert(flag && values[3] == -1);

    values[0] = rank;
    MPI_Sendrecv_replace(values, 1, MPI_INT, left, 3, right, 3, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(&values[1], 1, MPI_INT, left, 4, WORLD, &requests[0]);
    MPI_Isend(&values[0], 1, MPI_INT, right, 4, WORLD, &requests[1]);
    MPI_Request_free(&requests[1]);
    do MPI_Request_get_status(requests[0], &flag, MPI_STATUS_IGNORE); while (!flag);
    assert(values[0] == right && values[1] == rank);
    MPI_Waitany(2, requests, &count, MPI_STATUS_IGNORE);
    assert(count == 0);
}

typedef struct { char digit; double weight; } Item;

static void append_digits(void *input, void *output, int *count, MPI_Datatype *datatype) {
    int size;
    MPI_Type_size(*datatype, &size);
    assert(size == 9);
    Item *first = input, *second = output;
    for (int i = 0; i < *count; i++) {
        second[i].weight += first[i].weight * (second[i].digit == 1 ? 10 : second[i].digit == 2 ? 100 : 1000);
        second[i].digit += first[i].digit;
    }
}

static void check_reductions(void) {
    int sum = -1, parts[10], counts[SIZE] = {1, 2, 3, 4}, own[4];
    MPI_Exscan(&rank, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    assert(rank == 0 || sum == rank * (rank - 1) / 2);
    sum = rank + 1;
    MPI_Scan(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_PROD, WORLD);
    assert(sum == ((int[]){1, 2, 6, 24})[rank]);
    for (int i = 0; i < 10; i++) parts[i] = i + rank;
    MPI_Reduce_scatter(parts, own, counts, MPI_INT, MPI_SUM, WORLD);
    assert(own[rank] == 4 * (rank * (rank + 1) / 2 + rank) + 6);

    struct { double value; int index; } pairs[2] = {{rank % 2, rank}, {-rank, rank}}, best[2];
    unsigned char byte = rank == 2 ? 200 : 1, maximum;
    double _Complex number = __builtin_complex(0.0, rank + 1.0), product;
    MPI_Request requests[2];
    MPI_Iallreduce(pairs, best, 2, MPI_DOUBLE_INT, MPI_MAXLOC, WORLD, &requests[0]);
    MPI_Iallreduce(&byte, &maximum, 1, MPI_UNSIGNED_CHAR, MPI_MAX, WORLD, &requests[1]);
    MPI_Allreduce(&number, &product, 1, MPI_C_DOUBLE_COMPLEX, MPI_PROD, WORLD);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    assert(best[0].value == 1 && best[0].index == 1 && best[1].index == 0 && maximum == 200 && product == 24);

    MPI_Datatype item_type;
    MPI_Op operation;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, offsetof(Item, weight)},
                           (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE}, &item_type);
    MPI_Type_commit(&item_type);
    MPI_Op_create(append_digits, 0, &operation);
    Item items[2] = {{1, rank + 1}, {1, 9 - rank}}, joined[2];
    MPI_Reduce(items, joined, 2, item_type, operation, 3, WORLD);
    assert(rank != 3 || (joined[0].weight == 1234 && joined[1].weight == 9876));
}

static void assert_layout(MPI_Datatype datatype, MPI_Aint lower_bound, MPI_Aint extent, MPI_Aint true_extent, int size) {
    MPI_Aint actual[4];
    int actual_size;
    MPI_Type_get_extent(datatype, &actual[0], &actual[1]);
    MPI_Type_get_true_extent(datatype, &actual[2], &actual[3]);
    MPI_Type_size(datatype, &actual_size);
    assert(actual[0] == lower_bound && actual[1] == extent && actual[3] == true_extent && actual_size == size);
}

static void check_datatypes(void) {
    MPI_Datatype vector, resized, distributed, absolute, parts[1];
    MPI_Type_vector(3, 2, -4, MPI_INT, &vector);
    assert_layout(vector, -32, 40, 40, 24);
    MPI_Type_create_resized(vector, 4, 8, &resized);
    MPI_Type_create_hindexed_block(2, 3, (MPI_Aint[]){0, 100}, resized, &vector);
    assert_layout(vector, 4, 124, 156, 144);
    assert_layout(MPI_SHORT_INT, 0, 8, 8, 6);
    int integers[2], counts[4];
    MPI_Aint addresses[2];
    MPI_Type_get_envelope(vector, &counts[0], &counts[1], &counts[2], &counts[3]);
    assert(counts[0] == 2 && counts[1] == 2 && counts[2] == 1 && counts[3] == MPI_COMBINER_HINDEXED_BLOCK);
    MPI_Type_get_contents(vector, 2, 2, 1, integers, addresses, parts);
    assert(integers[1] == 3 && addresses[1] == 100);
    assert_layout(parts[0], 4, 8, 40, 24);

    int matrix[4][6], block[8], position = 0;
    for (int i = 0; i < 24; i++) matrix[i / 6][i % 6] = i;
    MPI_Type_create_darray(SIZE, 1, 2, (int[]){4, 6}, (int[]){MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC},
                           (int[]){MPI_DISTRIBUTE_DFLT_DARG, 2}, (int[]){2, 2}, MPI_ORDER_C, MPI_INT, &distributed);
    MPI_Type_commit(&distributed);
    MPI_Pack(matrix, 1, distributed, block, sizeof block, &position, WORLD);
    assert(position == 16 && !memcmp(block, (int[]){2, 3, 8, 9}, 16));

    MPI_Status status;
    MPI_Get_address(&left, &addresses[0]);
    MPI_Get_address(&matrix[3][5], &addresses[1]);
    MPI_Type_create_hindexed(2, (int[]){1, 1}, addresses, MPI_INT, &absolute);
    MPI_Type_commit(&absolute);
    int received[4][6];
    MPI_Sendrecv(MPI_BOTTOM, 1, absolute, 0, 0, received, 1, distributed, 0, 0, MPI_COMM_SELF, &status);
    MPI_Get_count(&status, distributed, &counts[0]);
    MPI_Get_elements(&status, distributed, &counts[1]);
    assert(received[0][2] == left && received[0][3] == 23 && counts[0] == MPI_UNDEFINED && counts[1] == 2);
}

static void check_communicators(void) {
    MPI_Group world_group, even_group, other_group;
    MPI_Comm even, duplicate, grid, row, graph;
    int result, size;
    MPI_Comm_group(WORLD, &world_group);
    MPI_Group_range_incl(world_group, 1, (int[][3]){{2, 0, -2}}, &even_group);
    MPI_Group_difference(world_group, even_group, &other_group);
    MPI_Group_union(even_group, other_group, &other_group);
    MPI_Group_compare(world_group, other_group, &result);
    assert(result == MPI_SIMILAR);
    if (rank % 2 == 0) {
        MPI_Comm_create_group(WORLD, even_group, 7, &even);
        MPI_Comm_rank(even, &result);
        assert(result == 1 - rank / 2);
    }
    MPI_Request request;
    MPI_Comm_idup(WORLD, &duplicate, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_compare(WORLD, duplicate, &result);
    assert(result == MPI_CONGRUENT);

    int dims[2] = {0, 0}, sent[4], received[4] = {-1, -1, -1, -1};
    MPI_Dims_create(SIZE, 2, dims);
    MPI_Cart_create(WORLD, 2, dims, (int[]){0, 0}, 0, &grid);
    for (int i = 0; i < 4; i++) sent[i] = 10 * rank + i;
    MPI_Neighbor_alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, grid);
    assert(!memcmp(received, (int[][4]){{-1, 20, -1, 12}, {-1, 30, 3, -1}, {1, -1, -1, 32}, {11, -1, 23, -1}}[rank], 16));
    MPI_Cart_sub(grid, (int[]){0, 1}, &row);
    MPI_Allreduce(&rank, &result, 1, MPI_INT, MPI_SUM, row);
    assert(result == (rank < 2 ? 1 : 5));
    MPI_Dist_graph_create(WORLD, 1, &left, (int[]){1}, &right, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph);
    MPI_Dist_graph_neighbors_count(graph, &result, &size, dims);
    assert(result == 1 && size == 1 && !dims[0]);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, received, 1, MPI_INT, graph);
    assert(received[0] == (rank + 2) % SIZE);
    MPI_Graph_create(WORLD, 3, (int[]){2, 3, 4}, (int[]){1, 2, 0, 0}, 0, &graph);
    assert((graph == MPI_COMM_NULL) == (rank == 3));
    if (rank < 3) {
        MPI_Neighbor_allgather(&rank, 1, MPI_INT, received, 1, MPI_INT, graph);
        assert(rank == 0 ? received[0] == 1 && received[1] == 2 : received[0] == 0);
    }
}

static int deletion_count, handled_class;

static int count_deletion(MPI_Comm comm, int keyval, void *value, void *extra_state) {
    assert(value == &left && extra_state == &right);
    deletion_count++;
    return MPI_SUCCESS;
}

static void record_error(MPI_Comm *comm, int *code, ...) { MPI_Error_class(*code, &handled_class); }

static void check_attributes_and_errors(void) {
    MPI_Comm first, second;
    MPI_Errhandler handler;
    MPI_Info info;
    int keyval, flag, length, *value;
    char text[MPI_MAX_OBJECT_NAME];
    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &value, &flag);
    assert(flag && *value >= 32767);
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, count_deletion, &keyval, &right);
    MPI_Comm_dup(WORLD, &first);
    MPI_Comm_set_attr(first, keyval, &left);
    MPI_Comm_create_errhandler(record_error, &handler);
    MPI_Comm_set_errhandler(first, handler);
    MPI_Comm_dup(first, &second);
    MPI_Comm_get_attr(second, keyval, &value, &flag);
    assert(flag && value == &left);
    assert(MPI_Send(&rank, 1, MPI_INT, 0, -5, second) != MPI_SUCCESS && handled_class == MPI_ERR_TAG);
    MPI_Comm_free(&first);
    MPI_Comm_free(&second);
    assert(deletion_count == 2);
    MPI_Type_get_name(MPI_DOUBLE, text, &length);
    assert(!strcmp(text, "MPI_DOUBLE") && length == 10);
    MPI_Info_create(&info);
    MPI_Info_set(info, "key", "value");
    MPI_Info_get(info, "key", 20, text, &flag);
    assert(flag && !strcmp(text, "value"));
}

static void check_windows(void) {
    MPI_Win window;
    MPI_Group world_group, origins, targets;
    int *memory, one = 1, old, sum, free_value = 0;
    MPI_Win_allocate(3 * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &memory, &window);
    memset(memory, 0, 3 * sizeof(int));
    MPI_Barrier(WORLD);
    MPI_Win_lock_all(0, window);
    MPI_Fetch_and_op(&one, &old, MPI_INT, 2, 0, MPI_SUM, window);
    MPI_Win_unlock_all(window);
    MPI_Allreduce(&old, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    assert(sum == 6);
    // The lock makes the get and the put one update.
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2, 0, window);
    MPI_Get(&old, 1, MPI_INT, 2, 0, 1, MPI_INT, window);
    MPI_Win_flush(2, window);
    old *= 2;
    MPI_Put(&old, 1, MPI_INT, 2, 0, 1, MPI_INT, window);
    MPI_Win_unlock(2, window);
    MPI_Win_fence(0, window);
    MPI_Compare_and_swap(&one, &free_value, &old, MPI_INT, 1, 1, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    MPI_Allreduce(&old, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    assert(sum == 3 && (rank != 2 || memory[0] == 64));
    MPI_Comm_group(WORLD, &world_group);
    MPI_Group_incl(world_group, 1, &left, &origins);
    MPI_Group_incl(world_group, 1, &right, &targets);
    MPI_Win_post(origins, 0, window);
    MPI_Win_start(targets, 0, window);
    MPI_Accumulate(&rank, 1, MPI_INT, right, 2, 1, MPI_INT, MPI_REPLACE, window);
    MPI_Win_complete(window);
    MPI_Win_wait(window);
    assert(memory[2] == left);
    MPI_Win_free(&window);
}

static void check_files(void) {
    MPI_File file;
    MPI_Datatype cyclic;
    MPI_Status status;
    MPI_Offset offset;
    int code, values[16] = {rank, rank + 4, rank + 8};
    MPI_Error_class(MPI_File_open(WORLD, "absent.bin", MPI_MODE_RDONLY, MPI_INFO_NULL, &file), &code);
    assert(code == MPI_ERR_NO_SUCH_FILE);
    MPI_File_open(WORLD, "data.bin", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
    MPI_Type_create_resized(MPI_INT, 0, SIZE * sizeof(int), &cyclic);
    MPI_Type_commit(&cyclic);
    MPI_File_set_view(file, rank * sizeof(int), MPI_INT, cyclic, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, values, 2, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write(file, &values[2], 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_get_position(file, &offset);
    assert(offset == 3);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_seek_shared(file, 12, MPI_SEEK_SET);
    values[0] = 12 + rank;
    MPI_File_write_ordered(file, values, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
    MPI_File_sync(file);
    MPI_File_seek(file, -15, MPI_SEEK_END);
    MPI_File_read(file, values, 16, MPI_INT, &status);
    MPI_Get_count(&status, MPI_INT, &code);
    assert(code == 15);
    for (int i = 0; i < 15; i++) assert(values[i] == i + 1);
    MPI_File_close(&file);
}

int main(int argc, char **argv) {
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(WORLD, &size);
    MPI_Comm_rank(WORLD, &rank);
    assert(size == SIZE);
    left = (rank + SIZE - 1) % SIZE;
    right = (rank + 1) % SIZE;
    check_send_modes();
    MPI_Barrier(WORLD);
    check_reductions();
    check_datatypes();
    check_communicators();
    check_attributes_and_errors();
    check_windows();
    check_files();
    MPI_Finalize();
    if (rank == 0) puts("ok");
}
